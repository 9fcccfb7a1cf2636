// One part as the fields of a message. Pure.
import { clipped } from '../../i18n/format.ts';
import type { Button, TextPart } from '../contract.ts';
import { fitToGrid } from '../kit/buttons.ts';
import { type IsCommand, typingHint } from './commands.ts';
import { toNotification } from './markup.ts';
import { toBlocks, toPlainBlocks } from './render.ts';

/** Slack is reported to refuse about 13,000 characters of blocks, counting their JSON. The rest is for buttons. */
export const MAX_BYTES = 9000;
const MAX_LABEL_LENGTH = 75;
const GRID = 25;
const STYLES = { success: 'primary', danger: 'danger' };

export function measure(markdown: string): number {
  return Buffer.byteLength(JSON.stringify(toBlocks(markdown)));
}

function plainText(text: string): object {
  return { type: 'plain_text', text: text.toWellFormed(), emoji: false };
}

function actions(row: Button[]): object {
  return {
    type: 'actions',
    elements: row.map(({ label, command, style }, index) => ({
      type: 'button',
      text: plainText(clipped(label, MAX_LABEL_LENGTH)),
      action_id: `b${index}`,
      value: command,
      style: style && STYLES[style],
    })),
  };
}

/** `parse` is named, because an edit has another default, under which Slack finds mentions in bare words. */
export function fieldsOf(part: TextPart, isCommand: IsCommand): { text: string; blocks: object[]; parse: 'none' } {
  const { markdown, unformatted, buttons = [], progress } = part;
  const hint = !progress && typingHint(part, isCommand);
  const blocks = [
    ...(unformatted ? toPlainBlocks(markdown) : toBlocks(markdown)),
    ...fitToGrid(buttons, GRID, GRID).map(actions),
    ...(hint ? [{ type: 'context', elements: [plainText(hint)] }] : []),
  ];
  return { text: toNotification(markdown), blocks, parse: 'none' };
}
