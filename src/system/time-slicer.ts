import { setImmediate } from 'node:timers/promises';

export const SLICE_MS = 20;

/** Shared, since several short pieces of work that follow one another hold the event loop as one long one does. */
let heldSince: number | undefined;

function heldMs(): number {
  if (heldSince === undefined) {
    heldSince = performance.now();
    void setImmediate().then(() => {
      heldSince = undefined;
    });
  }
  return performance.now() - heldSince;
}

/**
 * Await it in each round of a long loop, or between heavy steps, and messages, timers and signals get their turn.
 * It throws once `signal` has aborted.
 */
export async function yieldIfDue(signal?: AbortSignal): Promise<void> {
  signal?.throwIfAborted();
  if (heldMs() < SLICE_MS) return;
  await setImmediate();
  // A whole slice, or work that always resumes behind another loop would hardly move.
  heldSince = undefined;
  heldMs();
}
