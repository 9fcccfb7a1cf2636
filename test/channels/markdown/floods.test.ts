// No reply may hold the event loop. At this size a quadratic step would take minutes, so the test would time out.
import { expect, test } from 'vitest';
import { parseMarkdown } from '../../../src/channels/markdown/parse.ts';
import { toPlainText } from '../../../src/channels/markdown/plain.ts';
import { SURE_ESCAPE } from '../../../src/i18n/escapes.ts';
import { plain } from '../../../src/i18n/markdown.ts';
import { piecesOf } from '../../../src/outbox/pieces.ts';
import { PLACES } from './views.ts';

const flood = (piece, length) => piece.repeat(length / piece.length);

test.each(['*', '*a ', '**中', '[', '[a](', '> ', '> - a\nb\n', '`a``', '\\', '<https://'])(
  'a megabyte of %j is parsed',
  (piece) => expect(parseMarkdown(`${flood(piece, 1_000_000)}\n\nend`).at(-1).raw).toContain('end'),
);

test.each([' ', '1'])('a very long row of %j is written for every place', (piece) => {
  const markdown = `1${flood(piece, 500_000)}end`;
  for (const [write] of Object.values(PLACES)) expect(JSON.stringify(write(markdown))).toContain('end');
  expect(plain(markdown)).toContain('end');
});

test('a long header is not repeated for thousands of short rows', () => {
  const table = `|${'a'.repeat(5000)}|b|c|\n|-|-|-|\n${'|1\n'.repeat(2000)}`;
  expect(toPlainText(table)).toBe(table.trimEnd());
});

test.each([
  ['prose', '', 'a*b ', /^[ab* ]+end$/],
  ['code', '```py\n', '**a**\n', /^```py\n[a*\n]+end\n```$/],
  ['a table', '|k|\n|-|\n', '|1|\n|', /^\|k\|\n\|-\|\n[|1\n]+end$/],
  ['a list', '', '7. a\n', /end$/],
])('the preview of a huge reply in %s measures only its end', (_, start, piece, shown) => {
  let measured = 0;
  const measure = ({ length }) => {
    measured += length;
    return length;
  };
  const text = `${start}${flood(piece, 300_000)}end`;
  const [{ markdown }] = piecesOf({ text, tone: 'progress' }, 'en', { measure }, { length: 2000 });
  expect(markdown.replaceAll(SURE_ESCAPE, '')).toMatch(shown);
  expect(measured).toBeLessThan(2 * text.length);
});
