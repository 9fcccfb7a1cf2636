import { expect, test } from 'vitest';
import { freshCode } from '../../src/store/codes.ts';

test('a code is short, is no word, and has nothing that is misread on a phone', () => {
  for (let count = 0; count < 200; count++) expect(freshCode(() => false)).toMatch(/^(?!.*[01ilo])[a-z]\d[a-z]\w$/);
});

test('it grows until it is free', () => {
  expect(freshCode((code) => code.length < 6)).toHaveLength(6);
});
