// Some platforms allow only a few sends. There, remarks (what the agent says while it works) are merged or dropped, so
// that sends are left for a card and the answer. Pure.
import type { Limits } from '../channels/contract.ts';
import { parseMarkdown } from '../channels/markdown/parse.ts';
import { type Language, t } from '../i18n/text.ts';
import { inLanguage, type Outgoing } from './message.ts';

/** For the full text of a long command, its card, and the answer. */
const RESERVED_SENDS = 3;
/** A longer remark may be delayed, but is never dropped. Three remarks of this length fit in one send. */
const MAX_DROPPABLE_LENGTH = 400;
const MAX_MERGED = 3;

export const MORE_WAITING = t('_There is more. Reply /more to get it._', '_后面还有内容，回复“继续”即可接收。_');

export function hasSendQuota({ sendsLeft, costlySends }: Limits): boolean {
  return costlySends === true || sendsLeft !== undefined;
}

/** A message of which no part has been sent. */
export interface UnsentMessage {
  id: number;
  message: Outgoing;
  isFile: boolean;
}

interface QuotaOptions {
  limits: Pick<Limits, 'sendsLeft' | 'costlySends'>;
  language: Language;
  /** How many sends a text would take. */
  sendsFor(text: string): number;
  /** When the next remark may go, if that is still to come. */
  freeAt: number | undefined;
}

export interface RemarkPlan {
  drop: number[];
  /** The next to go, with the text that it should now have. */
  rewrite?: { id: number; message: Outgoing };
  /** What goes ahead of the remarks that are left. */
  first?: number;
  /** Only remarks are waiting, and must go on waiting: until this time, or until something follows them. */
  waitUntil?: number;
}

/** Closes a code block that was left open, so that text added after it is not shown as code. */
export function withFenceClosed(markdown: string): string {
  const last = parseMarkdown(`${markdown}\n\nend`).at(-1);
  const fence = last?.type === 'code' ? /^\s*(`+|~+)/.exec(last.raw)?.[1] : undefined;
  return fence ? `${markdown}\n${fence}` : markdown;
}

/** What to do about the remarks at the head of a chat's queue. */
export function planRemarks(queue: UnsentMessage[], { limits, language, sendsFor, freeAt }: QuotaOptions): RemarkPlan {
  const count = queue.findIndex(({ message }) => message.tone !== 'remark');
  const remarks = count < 0 ? queue : queue.slice(0, count);
  const following = queue[remarks.length];
  const last = remarks.at(-1);
  if (!last) return { drop: [] };
  const textOf = ({ message }: UnsentMessage): string => inLanguage(message.text, language);
  const merged = (parts: UnsentMessage[]): string => parts.map(textOf).map(withFenceClosed).join('\n\n');
  const allBut = (kept: UnsentMessage[]): number[] =>
    remarks.filter((each) => !kept.includes(each)).map(({ id }) => id);
  const long = remarks.filter((each) => textOf(each).length > MAX_DROPPABLE_LENGTH);
  // The model's last remark can be the main part of the answer, or all that is said about a file.
  const lastSaid = remarks.findLast(({ message }) => typeof message.text === 'string');
  const worthKeeping = remarks.filter((each) => long.includes(each) || each === lastSaid || each === last);

  // Remarks are merged only into the model's own text. A card or a reply to a command must hold only the gateway's
  // text.
  if (following && !following.isFile && typeof following.message.text === 'string') {
    const message = { ...following.message, text: merged([...worthKeeping, following]) };
    return { drop: allBut([]), rewrite: { id: following.id, message } };
  }
  const text = merged(long.length > 0 ? worthKeeping : remarks.slice(-MAX_MERGED));
  const spare = (limits.sendsLeft ?? Number.POSITIVE_INFINITY) - RESERVED_SENDS;
  const affordable = sendsFor(text) <= spare && (!limits.costlySends || (long.length > 0 && !!following));
  // After a message from the gateway, such as that the task has stopped, there may be no answer to merge them into.
  const lastChance = long.length > 0 && !!following && !following.isFile && !following.message.buttons;
  if (lastChance || (affordable && (following || !freeAt))) {
    return { drop: allBut([last]), rewrite: { id: last.id, message: { text, tone: 'quiet' } } };
  }
  if (following) return { drop: allBut(following.isFile ? worthKeeping : long), first: following.id };
  const waitUntil = affordable && freeAt ? freeAt : Number.POSITIVE_INFINITY;
  return { drop: allBut([...worthKeeping, ...remarks.slice(-MAX_MERGED)]), waitUntil };
}
