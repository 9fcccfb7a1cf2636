// Where sends are rationed, remarks are merged or dropped, so that the last ones are kept for a card and the answer. Pure.
import type { Limits } from '../channels/contract.ts';
import { parseMarkdown } from '../channels/markdown/parse.ts';
import { type Language, t } from '../i18n/text.ts';
import { inLanguage, type Outgoing } from './message.ts';

/** For the full text of a long command, its card, and the answer. */
const RESERVED_SENDS = 3;
/** So that remarks sent by themselves never take more than one send. */
const MOST_MERGED = 3;
const LONGEST_ALONE = 400;

export const MORE_WAITING = t('_There is more. Reply /more to get it._', '_后面还有内容，回复“继续”即可接收。_');

export function isRationed({ sendsLeft, frugal }: Limits): boolean {
  return frugal === true || sendsLeft !== undefined;
}

/** A message that has not begun to go. */
export interface Unsent {
  id: number;
  message: Outgoing;
  isFile: boolean;
}

export interface Saving {
  drop: number[];
  /** The next to go, with the text that it should now have. */
  rewrite?: { id: number; message: Outgoing };
  /** A remark that changes places with what follows it. */
  postpone?: { id: number; behind: number };
  /** Only remarks are waiting, and must go on waiting: until this time, or until something follows them. */
  waitUntil?: number;
}

/** A code block left open would swallow whatever is put after it. */
function closed(markdown: string): string {
  const last = parseMarkdown(`${markdown}\n\nend`).at(-1);
  const fence = last?.type === 'code' ? /^\s*(`+|~+)/.exec(last.raw)?.[1] : undefined;
  return fence ? `${markdown}\n${fence}` : markdown;
}

/** What to do about the remarks at the head of a chat's queue. `freeAt` is when progress may next be sent. */
export function economise(queue: Unsent[], limits: Limits, language: Language, freeAt: number, now: number): Saving {
  const count = queue.findIndex(({ message }) => message.tone !== 'remark');
  const remarks = count < 0 ? queue : queue.slice(0, count);
  const following = queue[remarks.length];
  const last = remarks.at(-1);
  if (!last) return { drop: [] };
  const all = remarks.map(({ id }) => id);
  const textOf = ({ message }: Unsent): string => inLanguage(message.text, language);

  // The last remark can be the substance of the answer, and rides along with it. Only with the model's own
  // words: the text of a card or a reply to a command must be the gateway's alone.
  if (following && !following.isFile && typeof following.message.text === 'string') {
    const text = `${closed(textOf(last))}\n\n${textOf(following)}`;
    return { drop: all, rewrite: { id: following.id, message: { ...following.message, text } } };
  }
  const isShort = (remark: Unsent): boolean => textOf(remark).length <= LONGEST_ALONE;
  const affordable = isShort(last) && !limits.frugal && (limits.sendsLeft ?? Number.POSITIVE_INFINITY) > RESERVED_SENDS;
  if (affordable && (following || freeAt <= now)) {
    const text = remarks.slice(-MOST_MERGED).filter(isShort).map(textOf).map(closed).join('\n\n');
    return { drop: all.slice(0, -1), rewrite: { id: last.id, message: { text, tone: 'remark' } } };
  }
  // What is said just before a file is often all that is said about it, so it waits for the answer that follows.
  if (following?.isFile) return { drop: all.slice(0, -1), postpone: { id: last.id, behind: following.id } };
  if (following) return { drop: all };
  return { drop: all.slice(0, -MOST_MERGED), waitUntil: affordable ? freeAt : Number.POSITIVE_INFINITY };
}
