// How long a turn sleeps before it asks an unreachable model again. Pure.

/** A network that is late after a wake-up is back within this time. A longer outage is probably the provider's. */
const EAGER_MS = 5 * 60_000;
const EAGER_DELAY = { minMs: 2000, maxMs: 10_000 };
const LATER_DELAY_MS = 60_000;
const MAX_RETRY_AFTER_MS = 15 * 60_000;

/** `retryAfterMs` is what the provider asked for, if it answered at all. */
export function retryDelayMs(waitedMs: number, retryAfterMs: number): number {
  const eager = Math.min(EAGER_DELAY.maxMs, Math.max(EAGER_DELAY.minMs, waitedMs / 2));
  return Math.ceil(Math.max(waitedMs < EAGER_MS ? eager : LATER_DELAY_MS, Math.min(retryAfterMs, MAX_RETRY_AFTER_MS)));
}
