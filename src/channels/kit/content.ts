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

/** Words that the sender passed on. The label keeps them from counting as the sender's own. */
export function forwarded(what: string, words = ''): string {
  return `[Forwarded ${what}]\n${words}`.trimEnd();
}

/** A shared page, app or card, with whichever of its title, description and address are known. */
export function shared(kind: 'Link' | 'Card', ...parts: (string | null | undefined)[]): string {
  return `[${kind}] ${[...new Set(parts)].filter(Boolean).join('\n')}`.trimEnd();
}

/** One content from several, each on lines of its own. */
export function combined(parts: Content[]): Content {
  return {
    text: parts.flatMap(({ text }) => text || []).join('\n'),
    attachments: parts.flatMap(({ attachments }) => attachments),
  };
}

/** How long a message waits for its question, in an app where a file cannot have a caption. */
export function captionWaitFor({ text, attachments }: Content, seconds: number): number | undefined {
  return !text && attachments.some(({ kind }) => kind !== 'voice') ? seconds * 1000 : undefined;
}

export function unreadable(kind: string): string {
  return `[A message of a kind that cannot be read: ${kind}]`;
}

export const QUOTE_MISSING: Content = textOnly('[An earlier message, whose text is not available]');
