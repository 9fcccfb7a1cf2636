// Tells when a model is going round in circles: it makes calls that it has made before, and gets the same results. Pure.
import { type Call, isSame } from '../calls/call.ts';

/** A call that took this long, or that was meant to wait and did, is taken for polling. */
const SLOW_MS = 10_000;
const WAIT_MS = 500;

function hasWaited({ input, tookMs = 0 }: Call): boolean {
  return tookMs >= SLOW_MS || (tookMs >= WAIT_MS && /sleep|wait/i.test(JSON.stringify(input)));
}

/** How many of the latest replies in a row brought nothing new. `calls` are a turn's latest, the oldest first. */
export function repeatedReplies(calls: Call[]): number {
  const isRepeat = (call: Call): boolean =>
    call.resultHash !== undefined &&
    // A person who approves a call has seen it.
    call.cardId === undefined &&
    !hasWaited(call) &&
    calls.some((other) => other.entryId < call.entryId && other.resultHash === call.resultHash && isSame(other, call));
  const lastNew = calls.findLast((call) => !isRepeat(call))?.entryId ?? 0;
  return new Set(calls.map(({ entryId }) => entryId).filter((entryId) => entryId > lastNew)).size;
}
