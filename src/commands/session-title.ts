import type { Session } from '../agent/sessions/session.ts';
import { clipped } from '../i18n/format.ts';
import { plain } from '../i18n/markdown.ts';
import { type Text, t, verbatim } from '../i18n/text.ts';

export function titleOf({ title }: Session): Text {
  return title ? verbatim(plain(clipped(title, 40))) : t('New session', '新会话');
}
