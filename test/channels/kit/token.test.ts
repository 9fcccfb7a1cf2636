import { expect, test } from 'vitest';
import { Token } from '../../../src/channels/kit/token.ts';

function counting(goodForMs = 60_000) {
  let count = 0;
  return new Token(async () => ({ token: `t${++count}`, goodForMs }));
}

test('callers share one token until it expires', async () => {
  const lasting = counting();
  expect([...(await Promise.all([lasting.get(), lasting.get()])), await lasting.get()]).toEqual(['t1', 't1', 't1']);
  const brief = counting(0);
  expect([await brief.get(), await brief.get()]).toEqual(['t1', 't2']);
});

test('a failed fetch is not remembered', async () => {
  const outcomes = [() => Promise.reject(new Error('down')), async () => ({ token: 't', goodForMs: 1000 })];
  const token = new Token(() => outcomes.shift()());
  await expect(token.get()).rejects.toThrow('down');
  expect(await token.get()).toBe('t');
});

test('calls that are refused together share one new token, and try only once more', async () => {
  const token = counting();
  const use = () =>
    token.use(
      async (value) => value,
      () => true,
    );
  expect(await Promise.all([use(), use(), use()])).toEqual(['t2', 't2', 't2']);
});
