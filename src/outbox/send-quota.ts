// Where sends are rationed, remarks are merged or dropped, so that the last ones are kept for a card and the answer. Pure.
import type { Limits } from '../channels/contract.ts';
import { parseMarkdown } from '../channels/markdown/parse.ts';
import { type Language, t } from '../i18n/text.ts';
import { inLanguage, type Outgoing } from './message.ts';

/** For the full text of a long command, its card, and the answer. */
const RESERVED_SENDS = 3;
/** A longer remark is no mere progress: it can be late, but is never dropped. Three short ones fit in one send. */
const MAX_DROPPABLE_LENGTH = 400;
const MAX_MERGED = 3;

export const MORE_WAITING = t('_There is more. Reply /more to get it._', '_后面还有内容，回复“继续”即可接收。_');

export function hasSendQuota({ sendsLeft, costlySends: frugal }: Limits): boolean {
  return frugal === true || sendsLeft !== undefined;
}

/** A message that has not begun to go. */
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

/** A code block left open would swallow whatever is put after it. */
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
  // The last that the model made can be the substance of the answer, or all that is said about a file.
  const lastSaid = remarks.findLast(({ message }) => typeof message.text === 'string');
  const worthKeeping = remarks.filter((each) => long.includes(each) || each === lastSaid || each === last);

  // They ride along only with the model's own words: a card, or a reply to a command, must be the gateway's alone.
  if (following && !following.isFile && typeof following.message.text === 'string') {
    const message = { ...following.message, text: merged([...worthKeeping, following]) };
    return { drop: allBut([]), rewrite: { id: following.id, message } };
  }
  const text = merged(long.length > 0 ? worthKeeping : remarks.slice(-MAX_MERGED));
  const spare = (limits.sendsLeft ?? Number.POSITIVE_INFINITY) - RESERVED_SENDS;
  const affordable = sendsFor(text) <= spare && (!limits.costlySends || (long.length > 0 && !!following));
  // After a word from the gateway, such as that the task has stopped, no answer may come to carry them.
  const lastChance = long.length > 0 && !!following && !following.isFile && !following.message.buttons;
  if (lastChance || (affordable && (following || !freeAt))) {
    return { drop: allBut([last]), rewrite: { id: last.id, message: { text, tone: 'quiet' } } };
  }
  if (following) return { drop: allBut(following.isFile ? worthKeeping : long), first: following.id };
  const waitUntil = affordable && freeAt ? freeAt : Number.POSITIVE_INFINITY;
  return { drop: allBut([...worthKeeping, ...remarks.slice(-MAX_MERGED)]), waitUntil };
}
