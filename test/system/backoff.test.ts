import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { backoffMs, retry } from '../../src/system/backoff.ts';

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

const never = new AbortController().signal;

/** An attempt that fails `failures` times, and notes when it was run. */
function failing(failures: number) {
  const times: number[] = [];
  const attempt = async (retries: number) => {
    times.push(Date.now());
    if (retries < failures) throw new Error(`failure ${retries}`);
    return 'done';
  };
  return { attempt, times };
}

test('the delay doubles up to its maximum', () => {
  const delays = [0, 1, 2, 3, 4].map((retries) => backoffMs({ firstMs: 250, maxMs: 1500 }, retries));
  expect(delays).toEqual([250, 500, 1000, 1500, 1500]);
});

test('the delay never shrinks or passes its maximum, even after days of failures', () => {
  const ms = fc.integer({ min: 1, max: 3_600_000 });
  fc.assert(
    fc.property(
      fc.record({ firstMs: ms, maxMs: ms }),
      fc.nat(40).chain((few) => fc.constantFrom(few, few * 1000)),
      (backoff, retries) => {
        const [delay, next] = [backoffMs(backoff, retries), backoffMs(backoff, retries + 1)];
        expect(delay).toBeGreaterThan(0);
        expect(next).toBeGreaterThanOrEqual(delay);
        expect(next).toBeLessThanOrEqual(Math.min(2 * delay, backoff.maxMs));
      },
    ),
  );
});

test('retry waits each delay in turn, and ends with the first success or the last error', async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.integer({ min: 1, max: 60_000 }), { maxLength: 5 }),
      fc.nat(7),
      async (delays, failures) => {
        const { attempt, times } = failing(failures);
        const outcome = retry(attempt, (_, retries) => delays[retries], never).catch((error) => error.message);
        await vi.runAllTimersAsync();

        expect(await outcome).toBe(failures > delays.length ? `failure ${delays.length}` : 'done');
        expect(times.slice(1).map((at, index) => at - (times[index] ?? 0))).toEqual(delays.slice(0, failures));
      },
    ),
  );
});

test('an abort ends the wait, and the failure after it is not retried', async () => {
  const stop = new AbortController();
  const { attempt, times } = failing(9);
  const outcome = retry(attempt, () => 60_000, stop.signal).catch((error) => error.message);
  await vi.advanceTimersByTimeAsync(10);
  stop.abort();

  expect(await outcome).toBe('failure 1');
  expect(times).toEqual([0, 10]);
  expect(vi.getTimerCount()).toBe(0);
});
