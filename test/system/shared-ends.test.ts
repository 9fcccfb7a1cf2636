import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sharedEnds } from '../../src/system/shared-ends.ts';

test('texts and buffers, which are compared in blocks, give what lists do', () => {
  const run = fc.tuple(fc.constantFrom('a', 'b', 'ab'), fc.constantFrom(0, 1, 2048, 4095, 4096, 4097, 9000));
  const text = fc.array(run, { maxLength: 2 }).map((runs) => runs.map(([unit, n]) => unit.repeat(n)).join(''));
  fc.assert(
    fc.property(text, text, text, text, (head, old, next, tail) => {
      const [a, b] = [head + old + tail, head + next + tail];
      const expected = sharedEnds([...a], [...b]);
      expect(sharedEnds(a, b)).toEqual(expected);
      expect(sharedEnds(Buffer.from(a), Buffer.from(b))).toEqual(expected);
    }),
  );
});
