import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findRefused } from '../../src/agent/requests/refused-blocks.ts';

async function search(count, bad, precious?) {
  let trials = 0;
  const tryWithout = async (without) => {
    trials++;
    return bad.every((item) => without.includes(item)) ? without : undefined;
  };
  const found = await findRefused([...Array(count).keys()], tryWithout, precious);
  return { ...found, trials };
}

test('one or two refused items are found exactly, and the result is that of the request without them', () =>
  fc.assert(
    fc.asyncProperty(fc.uniqueArray(fc.nat(29), { minLength: 1, maxLength: 2 }), async (bad) => {
      const { refused, result } = await search(30, bad);
      expect([refused.toSorted(), result]).toEqual([bad.toSorted(), refused]);
    }),
  ));

test('the requests are few, however many items there are', async () => {
  expect((await search(2000, [0])).trials).toBe(1);
  expect(await search(2000, [-1])).toEqual({ trials: 7 });
  const many = [3, 50, 700, 1500, 1900];
  const { refused, trials, isExact } = await search(2000, many, [0]);
  expect(refused).toEqual(expect.arrayContaining(many));
  expect([isExact, refused.includes(0)]).toEqual([false, false]);
  expect(trials).toBeLessThanOrEqual(16);
});
