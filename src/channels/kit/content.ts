// What stands for a message that is not text. The bracketed notes are for the model.
import type { Attachment, Content } from '../contract.ts';

export function textOnly(text: string): Content {
  return { text, attachments: [] };
}

export function fileOnly(kind: Attachment['kind'], name: string, ref: string): Content {
  return { text: '', attachments: [{ kind, name, ref }] };
}

/** The label keeps a wrongly transcribed word from counting as a command or an approval. */
export function transcript(words: string): string {
  return `[Voice] ${words}`;
}

export function unreadable(kind: string): string {
  return `[A message of a kind that cannot be read: ${kind}]`;
}

export const QUOTE_MISSING: Content = textOnly('[An earlier message, whose text is not available]');
