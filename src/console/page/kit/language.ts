// The page's language, and how it writes times and names.
import { type Language, languageOf, type Text } from '../../../i18n/text.ts';
import { Cell, storedCell } from './cell.ts';

export const chosenLanguage = storedCell<Language | undefined>('localStorage', 'language', undefined);
export const language = new Cell<Language>(chosenLanguage.value ?? languageOf(navigator.language));

export const t = (en: string, zh: string): string => (language.value === 'zh' ? zh : en);

export const localised = (text: Text): string => text[language.value];

const locale = (): string => t(navigator.language.startsWith('en') ? navigator.language : 'en', 'zh-CN');

export function dateOf(at: number | string): string {
  return new Date(at).toLocaleDateString(locale(), { month: 'short', day: 'numeric' });
}

/** The time, with the date unless that is today. */
export function timeOf(at: number): string {
  const time = new Date(at).toLocaleTimeString(locale(), { hour: 'numeric', minute: '2-digit' });
  return isToday(at) ? time : `${dateOf(at)} ${time}`;
}

export function isToday(at: number): boolean {
  return new Date(at).toDateString() === new Date().toDateString();
}

export function titleOf(session: { title: string }): string {
  return session.title || t('New session', '新会话');
}
