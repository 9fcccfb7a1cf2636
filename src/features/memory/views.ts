// Formats a memory for the model and for a person. Its text is quoted, so it cannot act as markup or instructions.
import { code } from '../../i18n/markdown.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';
import { wallClock } from '../../system/calendar.ts';
import { tildePath } from '../../system/paths.ts';
import type { Memory } from './memories.ts';

export const KINDS = {
  semantic: t('Fact', '事实'),
  procedural: t('How-to', '做法'),
  session: t('Session note', '会话记录'),
  project: t('Project', '项目'),
};

/** One line of JSON. A session memory is about a certain day, so it includes its date. */
export function forModel({ id, kind, title, content, savedAt }: Memory, timeZone: string | undefined): string {
  const date = kind === 'session' ? wallClock(savedAt, timeZone).date : undefined;
  return JSON.stringify({ id, kind, date, title: title || undefined, content });
}

/** Its kind, and its title or its project. */
export function labelOf({ kind, title, scope }: Pick<Memory, 'kind' | 'title' | 'scope'>): Text {
  return joined([KINDS[kind], verbatim(code(title || tildePath(scope)))], ' · ');
}
