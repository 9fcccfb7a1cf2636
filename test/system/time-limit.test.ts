import { expect, test } from 'vitest';
import { TooSlow, withTimeLimit } from '../../src/system/time-limit.ts';
import { yieldIfDue } from '../../src/system/time-slicer.ts';

test('work that ends gives its own value or error', () => {
  const value = {};
  expect(withTimeLimit(5000, () => value)).toBe(value);
  expect(() => withTimeLimit(5000, () => JSON.parse('{'))).toThrow(SyntaxError);
});

test('work is cut off inside a regular expression, and cannot catch that', () => {
  const work = () => {
    try {
      return /^(a+)+$/.test(`${'a'.repeat(100)}!`);
    } catch {
      return 'caught';
    }
  };
  expect(() => withTimeLimit(20, work)).toThrow(TooSlow);
  expect(withTimeLimit(5000, () => 1)).toBe(1);
});

test('work that got no processor time has a second try', () => {
  let tries = 0;
  const work = () => {
    if (++tries === 1) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
    return tries;
  };
  expect(withTimeLimit(500, work)).toBe(2);
});

test('a sliced loop lets a timer stop it', async () => {
  const signal = AbortSignal.timeout(1);
  const endless = async () => {
    for (;;) await yieldIfDue(signal);
  };
  await expect(endless()).rejects.toThrow('timeout');
});
