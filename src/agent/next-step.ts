// Given what is stored, what is the next step? Starting, resuming and recovering all ask just this. Pure.
import { type Call, isSettled } from './calls/call.ts';

export interface TurnSnapshot {
  /** The turn was begun only to compact the history. */
  compactOnly?: boolean;
  /** The calls whose result the model has not been given, in order. */
  calls: Call[];
  lastRole: 'user' | 'assistant' | undefined;
  /** A message in the mailbox needs an answer. */
  hasMessages: boolean;
  cardOpen: boolean;
  deferMs: number;
  /** The model could not be reached, and is not asked again before this time. */
  retryAt?: number | null;
  now: number;
}

export type Step =
  /** Advance the first of these. The rest follow it in the same reply. */
  | { kind: 'calls'; calls: [Call, ...Call[]] }
  | { kind: 'request' }
  | { kind: 'compact' }
  | { kind: 'sleep'; until?: number }
  | { kind: 'end' };

export function nextStep(snapshot: TurnSnapshot): Step {
  const { compactOnly, calls, lastRole, hasMessages, cardOpen, deferMs, retryAt, now } = snapshot;
  if (compactOnly) return { kind: 'compact' };
  const unsettled = calls.filter((call) => !isSettled(call));
  // The calls of one reply keep their order, so only the first unsettled one of each can move.
  const heads = unsettled.filter((call, index) => call.entryId !== unsettled[index - 1]?.entryId);
  const movable = heads.find(({ state }) => state !== 'delegated' && (state !== 'waiting' || !cardOpen));
  if (movable) {
    const following = unsettled.filter((call) => call.entryId === movable.entryId && call !== movable);
    return { kind: 'calls', calls: [movable, ...following] };
  }
  if (hasMessages) return { kind: 'request' };
  if (retryAt && retryAt > now) return { kind: 'sleep', until: retryAt };

  // A reply's results go back together, unless one of its cards keeps them waiting for too long.
  const news = calls.filter((call) => call.told === 'nothing' || isSettled(call));
  const dueTimes = news.map((call) => {
    const head = heads.find(({ entryId }) => entryId === call.entryId);
    if (!head) return now;
    return head.state === 'delegated' ? Number.POSITIVE_INFINITY : head.since + deferMs;
  });
  // The model cannot be asked anything until every call of its last reply has some answer.
  const unanswered = dueTimes.filter((_, index) => news[index]?.told === 'nothing');
  const until = Math.min(...(unanswered.length > 0 ? unanswered : dueTimes));
  if (until <= now || lastRole === 'user') return { kind: 'request' };
  if (unsettled.length === 0) return { kind: 'end' };
  return Number.isFinite(until) ? { kind: 'sleep', until } : { kind: 'sleep' };
}
