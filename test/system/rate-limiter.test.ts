import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { RateLimiter } from '../../src/system/rate-limiter.ts';

const START = 1_000_000_000;

beforeEach(() => void vi.useFakeTimers({ now: START }));
afterEach(() => void vi.useRealTimers());

const rates = fc.record({ limit: fc.integer({ min: 1, max: 5 }), windowMs: fc.integer({ min: 1, max: 30 }) });
const gaps = fc.array(fc.nat(10), { minLength: 10, maxLength: 60 });

test('take refuses an event exactly when the window before it is full', () => {
  fc.assert(
    fc.property(rates, gaps, (rate, gaps) => {
      const limiter = new RateLimiter();
      const taken: number[] = [];
      for (const gap of gaps) {
        vi.advanceTimersByTime(gap);
        const hasRoom = taken.filter((at) => Date.now() - at < rate.windowMs).length < rate.limit;
        expect(limiter.take(rate)).toBe(hasRoom);
        if (hasRoom) taken.push(Date.now());
      }
      expect(limiter.lastAt()).toBe(taken.at(-1));
    }),
  );
});

test('freeAt is the first millisecond at which take succeeds', () => {
  fc.assert(
    fc.property(rates, gaps, (rate, gaps) => {
      const limiter = new RateLimiter();
      for (const gap of gaps) {
        vi.advanceTimersByTime(gap);
        const freeAt = limiter.freeAt(rate);
        if (freeAt > Date.now()) {
          vi.setSystemTime(freeAt - 1);
          expect(limiter.take(rate)).toBe(false);
          vi.setSystemTime(freeAt);
        }
        expect(limiter.take(rate)).toBe(true);
      }
    }),
  );
});

test('a lower rate applies to the events that are already recorded', () => {
  const limiter = new RateLimiter();
  for (let sends = 0; sends < 3; sends++) {
    limiter.record({ limit: 4 });
    vi.advanceTimersByTime(100);
  }
  expect(limiter.freeAt({ limit: 4, windowMs: 1000 })).toBe(0);
  expect(limiter.freeAt({ limit: 2, windowMs: 1000 })).toBe(START + 1100);
});

test('a clock that is set back does not block until it has caught up', () => {
  const limiter = new RateLimiter();
  const rate = { limit: 1, windowMs: 60_000 };
  limiter.take(rate);
  vi.setSystemTime(START - 3_600_000);

  expect(limiter.lastAt()).toBe(0);
  expect([limiter.take(rate), limiter.take(rate)]).toEqual([true, false]);
});
