import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 20;

/** For a long loop: await the returned function in each round, and messages, timers and signals get their turn. */
export function timeSlicer(): () => Promise<void> {
  let since = performance.now();
  return async () => {
    if (performance.now() - since < SLICE_MS) return;
    await setImmediate();
    since = performance.now();
  };
}
