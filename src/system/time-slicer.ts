import { performance } from 'node:perf_hooks';
import { setImmediate } from 'node:timers/promises';

export const SLICE_MS = 20;

/** All of the event loop's work counts, since short pieces that follow one another hold it as one long one does. */
const busyMs = (): number => performance.eventLoopUtilization().active;

let busyAtLastYield = 0;

/**
 * Await it in each round of a long loop, or between heavy steps, and messages, timers and signals get their turn.
 * It throws once `signal` has aborted.
 */
export async function yieldIfDue(signal?: AbortSignal): Promise<void> {
  signal?.throwIfAborted();
  if (busyMs() - busyAtLastYield < SLICE_MS) return;
  // After I/O, the first comes in the same round of the event loop, before any timer or new input.
  await setImmediate();
  await setImmediate();
  busyAtLastYield = busyMs();
}
