import { stat } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { SLICE_MS, yieldIfDue } from '../../src/system/time-slicer.ts';

function work(ms) {
  const until = performance.now() + ms;
  while (performance.now() < until);
}

test('a timer gets its turn after one heavy step, also when that step followed I/O', async () => {
  await stat('.');
  let hasFired = false;
  setTimeout(() => {
    hasFired = true;
  });
  work(2 * SLICE_MS);
  await yieldIfDue();
  expect(hasFired).toBe(true);
});

test('it throws once its signal has aborted', async () => {
  await expect(yieldIfDue(AbortSignal.abort(new Error('Stopped')))).rejects.toThrow('Stopped');
});
