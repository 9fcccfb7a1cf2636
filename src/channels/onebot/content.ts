// What a message's segments say. The bracketed notes are for the model. Pure.
import type { Segment } from './segments.ts';

/** These are read elsewhere, or say nothing. */
const WORDLESS = ['reply', 'image', 'record', 'video', 'file', 'poke'];

const NOTES = new Map([
  ['face', '[Emoji]'],
  ['mface', '[Sticker]'],
  ['forward', '[Forwarded messages, which cannot be read here]'],
  ['onlinefile', '[An online file transfer, which cannot be received. Ask for it as an offline file]'],
]);

export function mentions(segments: Segment[], account: string): boolean {
  return segments.some(({ type, data }) => type === 'at' && data.qq === account);
}

/** The words, without mentions of the account itself. */
export function wordsOf(segments: Segment[], account: string): string {
  const word = ({ type, data }: Segment): string => {
    if (type === 'text') return data.text ?? '';
    if (type === 'at') return data.qq === account ? '' : `@${data.qq}`;
    return WORDLESS.includes(type) ? '' : (NOTES.get(type) ?? '[Something that cannot be read here]');
  };
  return segments.map(word).join('').replace(/\r\n?/g, '\n').trim();
}
