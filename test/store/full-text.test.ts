import Sqlite from 'better-sqlite3';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { indexable, matchAny } from '../../src/store/full-text.ts';

const TEXTS = [
  '明年的预算是三百万元',
  '会议改到周五 (room B2)',
  'The budget is NOT final',
  '见第4.2.1条',
  'कार्यालय café',
];

function searcher() {
  const db = new Sqlite(':memory:');
  onTestFinished(() => db.close());
  db.exec(`CREATE VIRTUAL TABLE notes USING fts5 (words, tokenize = 'unicode61')`);
  for (const text of TEXTS) db.prepare('INSERT INTO notes VALUES (?)').run(indexable(text));
  const select = db.prepare('SELECT rowid FROM notes(?) ORDER BY rank').pluck();
  return (match) => (match ? select.all(match).map((id) => id - 1) : []);
}

test.each([
  ['预算', [0]],
  ['算预', []],
  ['元', [0]],
  ['预', [0]],
  ['请问我们明年有多少预算？', [0]],
  ['ＢＵＤＧＥＴ', [2]],
  ['b2会议室', [1]],
  ['4.2.1', [3]],
  ['1.2.4', []],
  ['कार्यालय', [4]],
  ['NOT', [2]],
  ['bud*', []],
  ['words: "', []],
])('any word of %s finds %j', (query, found) => {
  expect(searcher()(matchAny(query))).toEqual(found);
});

test('no text is query syntax', () => {
  const search = searcher();
  const syntax = fc.constantFrom('"', '＂', '*', '^', '(', ')', ':', '-', ' OR ', 'NEAR(', '\0', '预');
  const part = fc.oneof(syntax, fc.string({ unit: 'binary' }));
  fc.assert(
    fc.property(fc.array(part), (parts) => {
      expect(search(matchAny(`${parts.join('')} room`))).toContain(1);
    }),
  );
});
