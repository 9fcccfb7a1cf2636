// The page's language, and how it writes times and names.
import { type Language, languageOf, type Text } from '../../../i18n/text.ts';
import { Cell, storedCell } from './cell.ts';

export const chosenLanguage = storedCell<Language | undefined>('localStorage', 'language', undefined);
export const language = new Cell<Language>(chosenLanguage.value ?? languageOf(navigator.language));

export const t = (en: string, zh: string): string => (language.value === 'zh' ? zh : en);

export const localised = (text: Text): string => text[language.value];

const locale = (): string => t(navigator.language.startsWith('en') ? navigator.language : 'en', 'zh-CN');

/** With the year, unless it is this one. */
export function dateOf(at: number | string, timeZone?: string): string {
  const yearOf = (date: Date): string => date.toLocaleDateString('en', { year: 'numeric', timeZone });
  const year = yearOf(new Date(at)) === yearOf(new Date()) ? undefined : 'numeric';
  return new Date(at).toLocaleDateString(locale(), { year, month: 'short', day: 'numeric', timeZone });
}

/** Never with the year, for where there is little room. */
export function monthAndDayOf(at: number | string): string {
  return new Date(at).toLocaleDateString(locale(), { month: 'short', day: 'numeric' });
}

function clockOf(at: number, timeZone?: string): string {
  return new Date(at).toLocaleTimeString(locale(), { hour: 'numeric', minute: '2-digit', timeZone });
}

/** The time, with the date unless that is today. */
export function timeOf(at: number): string {
  return isToday(at) ? clockOf(at) : `${dateOf(at)} ${clockOf(at)}`;
}

/** The time in a zone, which is named. The browser's own time follows if it differs. */
export function zonedTimeOf(at: number, zone: string): string {
  const there = `${dateOf(at, zone)} ${clockOf(at, zone)}`;
  const isSame = there === `${dateOf(at)} ${clockOf(at)}`;
  return isSame
    ? t(`${there} (${zone})`, `${there}（${zone}）`)
    : t(`${there} (${zone}), ${timeOf(at)} here`, `${there}（${zone}），本地时间 ${timeOf(at)}`);
}

export function isToday(at: number): boolean {
  return new Date(at).toDateString() === new Date().toDateString();
}

export function titleOf(session: { title: string }): string {
  return session.title || t('New session', '新会话');
}
