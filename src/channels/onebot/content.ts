// What a message's segments say. The bracketed notes are for the model. Pure.
import { z } from 'zod';
import { parseJson } from '../../system/json.ts';
import { shared, unreadable } from '../kit/content.ts';
import type { Segment } from './segments.ts';

const words = z.string().optional().catch(undefined);
const details = z.object({ title: words, desc: words, qqdocurl: words, jumpUrl: words }).catch({});
const sharedCard = z.object({ prompt: words, meta: z.record(z.string(), details).catch({}) });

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

/** A shared page or mini program. The key under `meta` depends on the app that it came from. */
function cardNote(json: string): string {
  const { prompt, meta = {} } = sharedCard.safeParse(parseJson(json)).data ?? {};
  const { title, desc, qqdocurl, jumpUrl } = meta.detail_1 ?? meta.news ?? Object.values(meta)[0] ?? {};
  const link = qqdocurl ?? jumpUrl;
  return prompt || title || link ? shared('Link', prompt, title, desc, link) : unreadable('json');
}

/** The words, without mentions of the account itself. */
export function wordsOf(segments: Segment[], account: string): string {
  const word = ({ type, data }: Segment): string => {
    if (type === 'text') return data.text ?? '';
    if (type === 'at') return data.qq === account ? '' : `@${data.qq}`;
    // Its label has to start a line.
    if (type === 'json') return `\n${cardNote(data.data ?? '')}\n`;
    return WORDLESS.includes(type) ? '' : (NOTES.get(type) ?? unreadable(type));
  };
  return segments.map(word).join('').replace(/\r\n?/g, '\n').trim();
}
