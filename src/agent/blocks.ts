// What goes into the user side of a history. Only text from the gateway can contain its tags.
import type { TextBlock } from './models/contract.ts';

export const NOTICE_TAG = 'nodgate-notice';
export const OUTPUT_TAG = 'nodgate-output';

/** Escapes anything that looks like one of our tags. */
export function escapeTags(text: string): string {
  return text.replace(/[<＜](?=[\s/\p{Cf}]{0,20}nodgate\P{L}{0,3}(notice|output))/giu, '‹');
}

/** A person's words, or anything else from outside. */
export function words(text: string): TextBlock {
  return { type: 'text', text: escapeTags(text) };
}

export function notice(text: string): TextBlock {
  return { type: 'text', text: `<${NOTICE_TAG}>${escapeTags(text)}</${NOTICE_TAG}>` };
}

/** A tool's output that arrives after its call was answered. It stays marked as output. */
export function lateOutput(text: string): TextBlock {
  return { type: 'text', text: `<${OUTPUT_TAG}>\n${escapeTags(text)}\n</${OUTPUT_TAG}>` };
}

/** Outside text that a notice has to mention. */
export function quoted(value: unknown): string {
  return JSON.stringify(value);
}
