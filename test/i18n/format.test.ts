import fc from 'fast-check';
import { expect, test } from 'vitest';
import { clipped, dollars, duration, oversize, size } from '../../src/i18n/format.ts';

test.each([
  [1234, '1.2 s', '1.2 秒'],
  [9950, '10 s', '10 秒'],
  [59_600, '1 min', '1 分钟'],
  [90_000, '1 min 30 s', '1 分 30 秒'],
  [630_000, '10 min', '10 分钟'],
  [86_400_000, '24 h', '24 小时'],
  [172_800_000, '2 days', '2 天'],
])('%i ms is %s', (ms, en, zh) => expect(duration(ms)).toEqual({ en, zh }));

test('a small cost is not shown as free', () => {
  expect([0, 0.001, 0.005, 12.3].map(dollars)).toEqual(['$0.00', '<$0.01', '$0.01', '$12.30']);
});

test('sizes take the unit that suits them', () => {
  expect([0, 1023, 1536, 5 * 2 ** 20, 2 ** 50].map(size)).toEqual(['0 B', '1023 B', '1.5 KB', '5 MB', '1024 TB']);
});

test('clipped text is well formed, short enough and the start of the whole', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), fc.integer({ min: 1, max: 12 }), (value, length) => {
      const short = clipped(value, length);
      expect(short.length).toBeLessThanOrEqual(length);
      expect(short.isWellFormed()).toBe(true);
      expect(value.startsWith(short.replace(/…$/, ''))).toBe(true);
    }),
  );
});

test('a size just over a limit does not read as the limit', () => {
  expect([120 * 1024 + 1, 50 * 1024 ** 2 + 1, 60 * 1024 ** 2].map(oversize)).toEqual(['120.1 KB', '50.1 MB', '60 MB']);
});
