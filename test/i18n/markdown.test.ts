import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseMarkdown } from '../../src/channels/markdown/parse.ts';
import { toPlainText } from '../../src/channels/markdown/plain.ts';
import { code, fenced, plain, revealed } from '../../src/i18n/markdown.ts';

const PIECES = [
  ...'\\`*_[]()<>~|&#-+=.!: \n\r\t1a中\u202e',
  '```',
  '**',
  '&#65;',
  '👩‍💻',
  '](x)',
  'https://a.io/',
  'www.a',
];
const outside = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 12 }).map((all) => all.join(''));
const check = (predicate) => fc.assert(fc.property(outside, predicate), { numRuns: 1000 });

test('plain text reads back as one line of the same words', () => {
  check(
    (value) =>
      void expect(toPlainText(plain(value))).toBe(value.replace(/\s+/g, ' ').trim().replaceAll('\u202e', '\\u{202e}')),
  );
});

test('inline code reads back as one span', () => {
  check((value) => {
    fc.pre(/[^ ]/.test(value));
    expect(parseMarkdown(code(value))[0].tokens).toMatchObject([
      { type: 'codespan', text: revealed(value).replaceAll('\n', '\\n') },
    ]);
  });
});

test('nothing inside a fenced block closes it', () => {
  check((value) => void expect(toPlainText(`${fenced(value, 'sh')}\n**end**`)).toBe(`${revealed(value)}\nend`));
});

test('characters that hide or reorder text are spelt out', () => {
  expect(revealed('a\u202eb\u200b\x1b\u00a0 中\t\n')).toBe('a\\u{202e}b\\u{200b}\\u{1b}\\u{a0} 中\t\n');
});
