import { mkdirSync, renameSync, rmSync, symlinkSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openKnowledge } from '../../../src/features/knowledge/knowledge-base.ts';
import { Outbox } from '../../../src/outbox/outbox.ts';
import { Database } from '../../../src/store/database.ts';
import { eventually, scratchFolder, silentLog } from '../../support/util.ts';

const LONG = 'A line about the usual things, and then some more.\n'.repeat(10_000);

function setUp(files) {
  const [home, folder] = [scratchFolder(), scratchFolder()];
  const db = new Database(join(home, 'db'));
  const blocked = new Set();
  const outbox = new Outbox(db, (text) => text);
  const open = () =>
    openKnowledge({ db, outbox, log: silentLog, blockedPaths: () => (path) => blocked.has(basename(path)) });
  const it = {
    base: open(),
    blocked,
    db,
    move: (from, to) => renameSync(it.path(from), it.path(to)),
    path: (name) => join(folder, name),
    count: (table) => db.get(`SELECT count(*) AS count FROM ${table}`).count,
    sent: () => db.all('SELECT content FROM outbox WHERE content IS NOT NULL').map((row) => JSON.parse(row.content)),
    write(name, content) {
      mkdirSync(dirname(it.path(name)), { recursive: true });
      writeFileSync(it.path(name), content);
    },
    begin() {
      it.base.imports.add({ channel: 'terminal', chat: 'a' }, [folder]);
      it.base.indexer.wake();
    },
    async report() {
      await eventually('the import to end', () => !it.base.imports.current());
      return it.sent().at(-1).text.en;
    },
    add() {
      it.begin();
      return it.report();
    },
    async underWay() {
      it.begin();
      while (it.count('knowledge_passages') === 0) await new Promise(setImmediate);
    },
    restart() {
      it.base.indexer.close();
      it.base = open();
      it.base.indexer.wake();
    },
    find: async (query) => (await it.base.searcher.find(query, 5)).hits.map(({ document }) => basename(document.path)),
  };
  for (const [name, content] of Object.entries(files)) it.write(name, content);
  onTestFinished(() => {
    it.base.indexer.close();
    db.close();
  });
  return it;
}

test('an import cut off in the middle of a file goes on, doubles nothing, and shows progress until its one report', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => vi.useRealTimers());
  const it = setUp({ 'long.txt': `zebra\n${LONG}` });
  await it.underWay();
  vi.advanceTimersByTime(6000);
  expect(it.sent()).toMatchObject([{ tone: 'progress', text: { en: '📚 Reading 1/1 · `long.txt`' } }]);
  expect(await it.find('zebra')).toEqual([]);
  it.restart();

  expect(await it.report()).toContain('Added 1 document');
  expect(it.sent()).toHaveLength(1);
  expect(await it.find('zebra')).toEqual(['long.txt']);
  expect(it.count('knowledge_passages')).toBe(it.base.store.passageCount());
  // Words that are in every passage neither drown a rare one nor find nothing.
  expect(await it.find('the usual zebra')).toEqual(['long.txt']);
  expect(await it.find('the usual unicorn')).toHaveLength(5);
});

test('what is removed while it is being read stays out, and is erased', async () => {
  const it = setUp({ 'long.txt': LONG });
  await it.underWay();
  it.base.imports.cancel(it.path('long.txt'));
  it.base.store.remove(it.path('long.txt'));
  expect(await it.report()).toContain('No documents');
  expect(['documents', 'passages', 'index'].map((table) => it.count(`knowledge_${table}`))).toEqual([0, 0, 0]);
});

test('a search notices changed, emptied, vanished and newly blocked files', async () => {
  const it = setUp({ 'a.txt': 'apples', 'b.txt': 'apples', 'c.txt': 'apples', 'd.txt': 'apples' });
  await it.add();
  it.write('a.txt', 'some pears');
  expect(await it.find('pear')).toEqual(['a.txt']);
  rmSync(it.path('b.txt'));
  it.write('c.txt', '');
  it.blocked.add('d.txt');
  expect(await it.find('apples')).toEqual([]);
  expect(it.base.store.sources()).toMatchObject([{ documents: 3, unreadable: 1 }]);
  it.write('c.txt', 'apples again');
  expect(await it.find('apples')).toEqual(['c.txt']);
  await it.add();
  expect(await it.find('pears')).toEqual(['a.txt']);
});

test('a search finds new and renamed files, also after a restart, and lists only folders that have changed', async () => {
  const it = setUp({ 'rules/2026.txt': 'limit old', 'deep/er/a.txt': 'apples' });
  await it.add();
  for (const name of ['', 'rules', 'deep', 'deep/er']) utimesSync(it.path(name), 1, 1);
  // A folder that has only just changed has no stamp yet.
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 60_000, shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  await it.find('limit');
  const asked = vi.spyOn(it.blocked, 'has');
  await it.find('limit');
  expect(asked).not.toHaveBeenCalledWith('a.txt');

  it.write('deep/er/2027.txt', 'limit new');
  expect(await it.find('limit new')).toEqual(['2027.txt', '2026.txt']);
  it.move('deep/er/a.txt', 'b.txt');
  it.move('rules', 'old-rules');
  it.write('private.txt', 'apples');
  it.blocked.add('private.txt');
  it.restart();
  expect(await it.find('apples')).toEqual(['b.txt']);
  expect(it.base.store.sources()).toMatchObject([{ documents: 3, unreadable: 0 }]);
  expect(it.sent()).toHaveLength(1);
});

test('what was removed stays out when it is rewritten or renamed, until it is added again', async () => {
  const it = setUp({ 'a.txt': 'apples', 'b.txt': 'apples', 'old/c.txt': 'apples' });
  await it.add();
  for (const name of ['a.txt', 'old']) it.base.store.remove(it.path(name));
  it.write('a.new', 'apples, saved as an editor does');
  it.move('a.new', 'a.txt');
  it.write('old/d.txt', 'apples');
  expect(await it.find('apples')).toEqual(['b.txt']);
  it.move('a.txt', 'e.txt');
  it.move('old', 'older');
  it.restart();
  expect(await it.find('apples')).toEqual(['b.txt']);
  await it.add();
  expect(await it.find('apples')).toHaveLength(4);

  it.base.store.remove(dirname(it.path('b.txt')));
  it.write('f.txt', 'apples');
  expect([await it.find('apples'), it.base.store.isEmpty()]).toEqual([[], true]);
});

test('in a folder from before removals were recorded, only files that come after the upgrade are new', async () => {
  const it = setUp({ 'a.txt': 'apples', 'removed.txt': 'apples' });
  await it.add();
  it.db.run(`UPDATE knowledge_documents SET state = 'gone' WHERE path = ?`, it.path('removed.txt'));
  it.db.run('UPDATE knowledge_folders SET removals_known = 0');
  it.restart();
  await it.base.indexer.refreshed();
  it.write('b.txt', 'apples');
  expect((await it.find('apples')).sort()).toEqual(['a.txt', 'b.txt']);
});

test('a folder that is gone is named, stays listed, and is read again when it is back', async () => {
  const it = setUp({ 'a.txt': 'apples' });
  await it.add();
  const [folder, away] = [dirname(it.path('a.txt')), join(scratchFolder(), 'away')];
  renameSync(folder, away);
  expect(await it.base.searcher.find('apples', 5)).toEqual({
    hits: [],
    stillIndexing: false,
    incompleteFolders: [folder],
  });
  expect(it.base.store.sources()).toMatchObject([{ source: folder, documents: 0 }]);
  renameSync(away, folder);
  expect(await it.find('apples')).toEqual(['a.txt']);
});

test('links are not followed, not even one that replaces a document later', async () => {
  const outside = join(scratchFolder(), 'outside.txt');
  writeFileSync(outside, 'elsewhere');
  const it = setUp({ 'a.txt': 'here', '.b.txt': 'elsewhere', 'private/c.txt': 'elsewhere' });
  it.blocked.add('private');
  symlinkSync(outside, it.path('link.txt'));
  symlinkSync(dirname(outside), it.path('folder'));
  const report = await it.add();
  expect(report).toMatch(/Added 1 document.*link\.txt is a link/s);
  expect(report).not.toContain('private');
  rmSync(it.path('a.txt'));
  symlinkSync(outside, it.path('a.txt'));
  expect(await it.find('here elsewhere')).toEqual([]);
});

test('oversized, binary and empty files are named first, and the report stays short', async () => {
  const pictures = Object.fromEntries(Array.from({ length: 20 }, (_, at) => [`${at}.png`, '']));
  const it = setUp({ ...pictures, 'huge.txt': '', 'binary.txt': Buffer.from([0, 1, 2]), 'empty.md': '', 'ok.md': 'x' });
  truncateSync(it.path('huge.txt'), 51 * 1024 ** 2);
  const report = await it.add();
  for (const part of [
    'Added 1',
    'huge.txt is over 50 MB',
    'binary.txt is not text',
    'empty.md has no text',
    '8 more',
  ]) {
    expect(report).toContain(part);
  }
});
