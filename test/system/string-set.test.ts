import fc from 'fast-check';
import { expect, test } from 'vitest';
import { StringSet } from '../../src/system/string-set.ts';

test('it finds what a regular expression of all the strings finds, longest first', () => {
  const letters = (minLength, maxLength) =>
    fc.string({ unit: fc.constantFrom('a', 'b', '茶', '😀'), minLength, maxLength });
  const cases = fc
    .array(letters(6, 9), { minLength: 1, maxLength: 8 })
    .chain((values) => fc.tuple(fc.constant(values), fc.array(fc.oneof(letters(0, 5), fc.constantFrom(...values)))));
  fc.assert(
    fc.property(cases, ([values, parts]) => {
      const set = new StringSet();
      for (const value of values) set.add(value);
      const all = new RegExp(values.toSorted((a, b) => b.length - a.length).join('|'), 'g');
      expect(set.replaceIn(parts.join(''), (found) => `<${found}>`)).toBe(parts.join('').replace(all, '<$&>'));
    }),
  );
});
