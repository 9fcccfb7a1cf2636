import { expect, test } from 'vitest';
import { ConfigDocument } from '../../src/config/document.ts';
import { load } from '../../src/config/load.ts';
import { Problem } from '../../src/i18n/problem.ts';

const loading = (text) => () => load(new ConfigDocument(text), new Map());
const filled = (piece) => piece.repeat(250_000 / piece.length);

test.each([
  ['too large', `{${' '.repeat(300_000)}}`, 'over 256 KB'],
  ['nested lists', filled('['), 'more than 32 deep'],
  ['nested sections', filled('{"a":'), 'more than 32 deep'],
  ['nested behind wrong brackets', filled('[},'), 'more than 32 deep'],
  ['unclosed comments', filled('/* '), 'missing its closing'],
  ['an unclosed text', filled('"\\'), 'line 1'],
  ['one key over and over', `{${filled('"a":1,')}}`, 'already set'],
  ['unknown keys', `{${Array.from({ length: 20_000 }, (_, at) => `"k${at}":1`).join(',\n')}}`, 'k0'],
])('a config that is %s is refused with advice', (_, text, advice) => {
  expect(loading(text)).toThrow(
    expect.toSatisfy((error) => error instanceof Problem && error.message.toLowerCase().includes(advice.toLowerCase())),
  );
});
