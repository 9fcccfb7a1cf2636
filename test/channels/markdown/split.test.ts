import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseMarkdown } from '../../../src/channels/markdown/parse.ts';
import { toPlainText } from '../../../src/channels/markdown/plain.ts';
import { splitMarkdown } from '../../../src/channels/markdown/split.ts';

const within = (limit) => (markdown) => markdown.length <= limit;
const textFrom = (pieces, maxLength) =>
  fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength, size: 'max' }).map((all) => all.join(''));
const codeIn = (tokens) =>
  tokens.flatMap((token) => (token.type === 'code' ? [token] : codeIn(token.items ?? token.tokens ?? [])));

const limits = fc.integer({ min: 60, max: 300 });
const command = textFrom(
  ['rm ', '-rf', '\n', '\n\n', '\t', '  ', '```', '~~~', '**', '\\', '> ', '# ', '中', '👩‍💻', '&#65;'],
  200,
);
const prose = textFrom(
  [
    'word ',
    'End. ',
    '中文',
    '。',
    '👩‍💻',
    ' **bold words** ',
    ' `a * b` ',
    ' [x y](https://a.io) ',
    'x - ',
    'x # ',
    'x 1. ',
    '\\*',
    'a_b',
    'x\ny',
  ],
  120,
).map((text) => `A ${text}`);
const fence = (code) => `${'~'.repeat(20)}sh\n${code}\n${'~'.repeat(20)}`;

test('what fits is measured once and left alone, and blank text has no parts', () => {
  const seen = [];
  expect(splitMarkdown('*  a\n', (markdown) => seen.push(markdown) > 0)).toEqual(['*  a\n']);
  expect(seen).toHaveLength(1);
  expect(splitMarkdown(' \n', within(9))).toEqual([]);
});

test.each([
  ['blocks', 'one two\n\nthree\nfour five', 20, ['one two', 'three\nfour five']],
  ['lines', 'one. two\nthree. four', 16, ['one. two', 'three. four']],
  ['sentences', 'One two. Three four five.', 18, ['One two.', 'Three four five.']],
  ['Chinese sentences', '他说：“好。”然后，我们就走了。', 12, ['他说：“好。”', '然后，我们就走了。']],
  ['words', 'one two three', 9, ['one two', 'three']],
  ['characters', '👩‍💻👩‍💻👩‍💻', 12, ['👩‍💻👩‍💻', '👩‍💻']],
  ['items', '1. one\n2. two\n3. three', 14, ['1. one\n2. two', '3. three']],
  ['a heading', 'one\n\n# Two\n\nthree', 13, ['one', '# Two\n\nthree']],
  ['a quotation', '> one two three', 10, ['> one two', '> three']],
  ['code', '```js\naaa\n  bb\n```', 14, ['```js\naaa\n```', '```js\n  bb\n```']],
  ['rows', '|a|\n|-|\n|1|\n|2|', 12, ['|a|\n|-|\n|1|', '|a|\n|-|\n|2|']],
  ['a long row', '|a|\n|-|\n|one two three|', 12, ['a: one two', 'three']],
  ['long inline code', '`*a* *b* *c* *d*`', 16, ['```\n*a* *b* \n```', '```\n*c* *d*\n```']],
])('cuts at %s', (_, markdown, limit, parts) => expect(splitMarkdown(markdown, within(limit))).toEqual(parts));

test('a command stays code, and loses only the line ends at cuts', () => {
  fc.assert(
    fc.property(command, limits, (code, limit) => {
      let rest = code;
      for (const part of splitMarkdown(fence(code), within(limit))) {
        const tokens = parseMarkdown(part);
        expect(part.length).toBeLessThanOrEqual(limit);
        expect(tokens).toMatchObject([{ type: 'code', lang: 'sh' }]);
        expect(rest.slice(0, tokens[0].text.length)).toBe(tokens[0].text);
        rest = rest.slice(tokens[0].text.length).replace(/^\n/, '');
      }
      expect(rest).toBe('');
    }),
    { numRuns: 300 },
  );
});

test('a document keeps its words, characters and code, in parts that fit', () => {
  const leaf = fc.oneof(
    prose,
    command.map((code) => fence(`x${code}`)),
  );
  const block = fc.oneof(
    leaf,
    fc
      .array(leaf, { minLength: 1, maxLength: 3 })
      .map((items) => items.map((item) => `- ${item.replaceAll('\n', '\n  ')}`).join('\n')),
    leaf.map((text) => text.replace(/^/gm, '> ')),
  );
  const words = (markdown) => toPlainText(markdown).replace(/[\s•│]/g, '');
  const code = (markdown) =>
    codeIn(parseMarkdown(markdown))
      .map(({ text }) => text.replaceAll('\n', ''))
      .join('');
  fc.assert(
    fc.property(fc.array(block, { minLength: 1, maxLength: 4 }), limits, (blocks, limit) => {
      const markdown = blocks.join('\n\n');
      const parts = splitMarkdown(markdown, within(limit));
      expect(parts.filter((part) => part.length > limit || !part.trim())).toEqual([]);
      expect(parts.join('|').replaceAll('👩‍💻', '')).not.toMatch(/👩|💻/u);
      expect(parts.map(words).join('')).toBe(words(markdown));
      expect(parts.map(code).join('')).toBe(code(markdown));
    }),
  );
});

test('any jumble of marks comes out in parts that fit, with every letter', () => {
  const jumble = textFrom(
    ['q', '中', ' ', '\n', '\n\n', '*', '**', '`', '- ', '> ', '# ', '|', '[', '](', ')', '\\', '    '],
    300,
  );
  const letters = (markdown) => markdown.replace(/[^q中]/g, '');
  fc.assert(
    fc.property(jumble, fc.integer({ min: 100, max: 200 }), (markdown, limit) => {
      const parts = splitMarkdown(markdown, within(limit));
      expect(parts.filter((part) => part.length > limit || !part.trim())).toEqual([]);
      expect(letters(parts.join('')).length).toBeGreaterThanOrEqual(letters(markdown).length);
    }),
  );
});

test('parts fit in the unit that the platform counts', () => {
  const fits = (markdown) => toPlainText(markdown).replaceAll('&', '&amp;').length <= 4096;
  expect(splitMarkdown('&'.repeat(3700), fits).map((part) => part.length)).toEqual([819, 819, 819, 819, 424]);
});

test.each(['a\n\n', 'word ', '中', '- a\n'])('the measuring of %j grows in step with the text', (piece) => {
  const measured = (count) => {
    let total = 0;
    splitMarkdown(piece.repeat(count), (markdown) => {
      total += markdown.length;
      return markdown.length <= 200;
    });
    return total;
  };
  expect(measured(8000)).toBeLessThan(measured(2000) * 5);
});

test.each(['>', '- ', '[', '*a', '`', '|', '\\', '<a '])(
  'thousands of %j in a row still come out in parts that fit',
  (mark) => {
    const parts = splitMarkdown(`${mark.repeat(10_000)}end`, (part) => part.length <= 2000);
    expect(parts.filter((part) => part.length > 2000)).toEqual([]);
    expect(parts.at(-1)).toContain('end');
  },
);
