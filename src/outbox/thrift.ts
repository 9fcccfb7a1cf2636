// Where sends are rationed, remarks are merged or dropped, so that the last ones are kept for a card and the answer. Pure.
import type { Limits } from '../channels/contract.ts';
import { type Language, t } from '../i18n/text.ts';
import { inLanguage, type Outgoing } from './message.ts';

/** For the full text of a long command, its card, and the answer. */
const RESERVED_SENDS = 3;
const MOST_MERGED = 3;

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

/** What to do about the remarks at the head of a chat's queue. `freeAt` is when progress may next be sent. */
export function economise(queue: Unsent[], limits: Limits, language: Language, freeAt: number, now: number): Saving {
  const count = queue.findIndex(({ message }) => message.tone !== 'remark');
  const remarks = count < 0 ? queue : queue.slice(0, count);
  const following = queue[remarks.length];
  const last = remarks.at(-1);
  if (!last) return { drop: [] };
  const all = remarks.map(({ id }) => id);
  const textOf = (messages: Unsent[]): string =>
    messages.map(({ message }) => inLanguage(message.text, language)).join('\n\n');

  // The last remark can be the substance of the answer, and rides along with it for nothing. Never with a card,
  // whose text must be the gateway's alone.
  if (following && !following.isFile && !following.message.buttons) {
    return {
      drop: all,
      rewrite: { id: following.id, message: { ...following.message, text: textOf([last, following]) } },
    };
  }
  const affordable = !limits.frugal && (limits.sendsLeft ?? Number.POSITIVE_INFINITY) > RESERVED_SENDS;
  if (affordable && (following || freeAt <= now)) {
    const text = textOf(remarks.slice(-MOST_MERGED));
    return { drop: all.slice(0, -1), rewrite: { id: last.id, message: { text, tone: 'remark' } } };
  }
  // What is said just before a file is often all that is said about it, so it waits for the answer that follows.
  if (following?.isFile) return { drop: all.slice(0, -1), postpone: { id: last.id, behind: following.id } };
  if (following) return { drop: all };
  return { drop: all.slice(0, -MOST_MERGED), waitUntil: affordable ? freeAt : Number.POSITIVE_INFINITY };
}
