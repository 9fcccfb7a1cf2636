import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { passageOf } from '../../../src/agent/search/passage.ts';
import { SessionSearch } from '../../../src/agent/search/session-search.ts';
import { History } from '../../../src/agent/sessions/history.ts';
import { Sessions } from '../../../src/agent/sessions/sessions.ts';
import { Database } from '../../../src/store/database.ts';
import { scratchFolder } from '../../support/util.ts';

const SEED = { seed: Number(process.env.SEED ?? 1) };
const CHAT = { channel: 'test', chat: '1' };
const VOCABULARY = ['apple', 'brick', 'cloud', 'drum', '发票', '楼梯', '猫'];

function rig() {
  const db = new Database(join(scratchFolder(), 'test.db'));
  onTestFinished(() => db.close());
  const sessions = new Sessions(db, () => ({ sessions: {} }));
  const search = new SessionSearch(db, sessions, (text) => text.replaceAll('hunter2', '[secret]'));
  const add = (texts, options) =>
    db.transaction(() => {
      const { id } = sessions.create(CHAT, options);
      sessions.recordMessage(id, CHAT, '-', undefined);
      for (const text of texts)
        new History(db).append({ id: 1, sessionId: id }, { role: 'assistant', blocks: [{ type: 'text', text }] });
      return id;
    });
  const find = (query, limit = 20) => search.find(query, { limit, passageLength: 60 });
  return { db, search, add, find, idsFor: (...given) => find(...given).matches.map(({ session }) => session.id) };
}

test('exactly the sessions that have every word are found, also after others are deleted', () => {
  const { db, search, add, idsFor } = rig();
  const words = fc.array(fc.constantFrom(...VOCABULARY), { minLength: 1, maxLength: 3 });
  const past = fc.array(fc.array(words, { minLength: 1, maxLength: 3 }), { maxLength: 12 });
  const property = fc.property(past, words, (sessions, query) => {
    db.run('DELETE FROM history');
    const ids = sessions.map((messages) => add(messages.map((each) => each.join(' '))));
    while (search.index.step());
    const expected = ids.filter((_, at) => query.every((word) => sessions[at].flat().includes(word)));
    expect(idsFor(query.join(' ')).sort((a, b) => a - b)).toEqual(expected);
  });
  fc.assert(property, { ...SEED, numRuns: 40 });
  db.run(`INSERT INTO session_words (session_words) VALUES ('integrity-check')`);
});

test('an index keeps no word of a deleted session once it is rewritten, also if it is one segment', async () => {
  const { db, search, add, idsFor } = rig();
  const many = (word) => Array.from({ length: 3000 }, (_, at) => `${word}${at}`).join(' ');
  const [doomed, kept] = [add([many('pangolin'), many('抚养')]), add([many('walrus')])];
  while (search.index.step());
  db.run(`INSERT INTO session_words (session_words) VALUES ('optimize')`);
  db.run('DELETE FROM history WHERE session_id = ?', doomed);
  db.run(`INSERT INTO session_words (session_words) VALUES ('optimize')`);
  const holds = async () => {
    await db.scrub();
    return ['pangolin', '抚养'].some((word) => readFileSync(db.location).includes(word));
  };
  expect(await holds()).toBe(true);
  await search.index.rewrite('session_words', async () => {});
  expect([await holds(), idsFor('walrus77'), idsFor('x')]).toEqual([false, [kept], []]);
  db.run(`INSERT INTO session_words (session_words) VALUES ('integrity-check')`);
});

test('any text is a valid query', () => {
  const { add, find } = rig();
  add(['apple']);
  const syntax = fc.constantFrom('"', '*', ' AND ', 'NEAR(', ':', '^', '-', '猫', '\u0301', 'apple');
  const query = fc.array(fc.oneof(syntax, fc.string({ unit: 'binary', maxLength: 3 }))).map((parts) => parts.join(''));
  fc.assert(
    fc.property(query, (text) => void expect(find(text).matches.length).toBeLessThan(2)),
    SEED,
  );
});

test('frequent runs come after conversations, and silent ones are not indexed', () => {
  const { search, add, idsFor } = rig();
  const permissions = { mode: 'ask', folders: [], commands: [] };
  const conversation = add(['The disk is full']);
  for (let run = 0; run < 100; run++) add(['The disk is fine', 'NOTHING_TO_REPORT'], { permissions });
  while (search.index.step());
  expect(idsFor('disk')).toEqual([conversation, expect.anything(), expect.anything(), expect.anything()]);
  expect(idsFor('report')).toEqual([]);
});

test('a long past is indexed latest first, and a search says that it is not complete', () => {
  const { db, search, add, find, idsFor } = rig();
  const [oldest, , latest] = [add(['apple']), add(Array(12_000).fill('brick')), add(['apple'])];
  db.run('UPDATE session_index SET newest = (SELECT max(id) FROM history), oldest = (SELECT max(id) + 1 FROM history)');
  expect(find('apple')).toMatchObject({ matches: [{ session: { id: latest } }], isPartial: true });
  while (search.index.step());
  expect([idsFor('apple'), find('apple').isPartial]).toEqual([[latest, oldest], false]);
});

test('a passage is masked before it is cut, holds the word, and splits no character', () => {
  const { add, find } = rig();
  add([`${'x '.repeat(100)}the apple key is hunter2`]);
  expect(find('apple').matches[0].passage.text).toMatch(/^….*the apple key is \[secret\]$/);
  const filler = fc.string({
    unit: fc.constantFrom('😀', 'İ', ' ', '\n', '好', 'x', 'ﬁ'),
    maxLength: 200,
    size: 'max',
  });
  const property = fc.property(filler, filler, (before, after) => {
    const passage = passageOf(`${before}Ａpple${after}`, ['apple'], 40);
    expect([passage.includes('Ａpple'), passage.isWellFormed(), passage.length <= 41]).toEqual([true, true, true]);
  });
  fc.assert(property, SEED);
});
