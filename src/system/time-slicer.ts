import { setImmediate } from 'node:timers/promises';

export const SLICE_MS = 20;

/**
 * For a long loop: await the returned function in each round, and messages, timers and signals get their turn.
 * It throws once `signal` has aborted.
 */
export function timeSlicer(signal?: AbortSignal): () => Promise<void> {
  let since = performance.now();
  return async () => {
    signal?.throwIfAborted();
    if (performance.now() - since < SLICE_MS) return;
    await setImmediate();
    since = performance.now();
  };
}
