// The two places where Slack takes only markup: a notification and a stream. Neither stays on the screen, so anything
// that could be a mention or an address is broken with a zero-width space. Pure.
import { clipped } from '../../i18n/format.ts';
import { inTicks, literally } from '../../i18n/markdown.ts';
import { styled, withBreaks } from '../markdown/marks.ts';
import { parseMarkdown } from '../markdown/parse.ts';
import { blocksAsText, type TextStyle, toPlainMessage } from '../markdown/plain.ts';

const MAX_NOTIFICATION_LENGTH = 300;
/** A stream cannot turn link previews off, and a preview makes Slack fetch an address that the model wrote. */
const LIVE = /[<@]|:(?=\/\/)|\.(?=[a-z]{2})/gi;
const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

const STREAM: TextStyle = {
  mark: styled,
  literal(text, kind) {
    const safe = withBreaks(text, LIVE);
    if (kind === 'code') return literally(safe);
    return kind === 'codespan' ? inTicks(safe) : safe.replace(/[\\`*_~[\]#&|]/g, '\\$&');
  },
};

export function toNotification(markdown: string): string {
  const start = clipped(toPlainMessage(markdown), MAX_NOTIFICATION_LENGTH).toWellFormed();
  return withBreaks(start, LIVE).replace(/[&<>]/g, (mark) => ENTITIES[mark] ?? mark);
}

export function toStreamText(markdown: string): string {
  return blocksAsText(parseMarkdown(markdown), STREAM).toWellFormed();
}
