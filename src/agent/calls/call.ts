// What a call is.
// planned ─▶ waiting ─▶ approved ─▶ running ─▶ done | failed | unknown
//    └▶ refused  └▶ denied | expired   └▶ delegated ─▶ done | failed       any that is not running ─▶ void
import { isDeepStrictEqual } from 'node:util';
import type { Image } from '../../system/images.ts';
import type { Effect } from '../../tools/contract.ts';

export const UNSETTLED = ['planned', 'waiting', 'approved', 'running', 'delegated'] as const;

export type SettledState = 'done' | 'failed' | 'unknown' | 'refused' | 'denied' | 'expired' | 'void';
export type CallState = (typeof UNSETTLED)[number] | SettledState;

export interface CallResult {
  text: string;
  images?: Image[];
}

/** What a card showed. An approval is valid only while the call still matches it. Stored as JSON. */
export interface ShownOnCard {
  digest: string;
  /** The verdict's `reasonKey`, under the name that is stored. */
  grounds: string;
}

export interface Call {
  id: number;
  sessionId: number;
  turnId: number;
  /** The reply that made it. The calls of one reply are a batch. */
  entryId: number;
  useId: string;
  tool: string;
  input: unknown;
  edited: boolean;
  state: CallState;
  /** Who made it: the model, `/verify`, or an external client (`visitor`). Only the model's calls are in the history. */
  origin: 'model' | 'verify' | 'visitor';
  /** What the model has been told about it. `never` marks an unsettled call that the model did not make. */
  told: 'nothing' | 'pending' | 'result' | 'never';
  subject: string;
  /** Effects that were discovered while it ran, such as a redirect. */
  found: Effect[];
  cardId?: number;
  shown?: ShownOnCard;
  /** The person's answer, if it was a question. */
  answer?: string;
  /** It may run again if it is cut off. */
  repeatable: boolean;
  since: number;
  tookMs?: number;
  /** Identifies its result, if it is `done`. */
  resultHash?: string;
}

export function isSettled({ state }: Pick<Call, 'state'>): boolean {
  return !UNSETTLED.some((each) => each === state);
}

/** Ignores `purpose` and `reason`, which are only for the card, and which a model rephrases each time. */
export function isSame(a: Pick<Call, 'tool' | 'input'>, b: Pick<Call, 'tool' | 'input'>): boolean {
  const essence = ({ input }: typeof a): unknown => ({ ...Object(input), purpose: undefined, reason: undefined });
  return a.tool === b.tool && isDeepStrictEqual(essence(a), essence(b));
}
