import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { Scrubber } from '../../src/store/scrubber.ts';
import { scratchFolder } from '../support/util.ts';

const GROUPS = 12;

/** Rows of several groups, mixed, some long enough for overflow pages. Each repeats its group's mark. */
function filled(settings, count = 2000) {
  const path = join(scratchFolder(), 'test.db');
  const sqlite = new Sqlite(path);
  sqlite.exec(`${settings}; PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
    CREATE TABLE said (id INTEGER PRIMARY KEY, grp INTEGER, head TEXT, text TEXT); CREATE INDEX heads ON said (head)`);
  let seed = Number(process.env.SEED ?? 1);
  const upTo = (max) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % max;
  };
  const insert = sqlite.prepare('INSERT INTO said (grp, head, text) VALUES (?, ?, ?)');
  sqlite.transaction(() => {
    for (let row = 0; row < count; row++) {
      const group = upTo(GROUPS);
      insert.run(group, `${upTo(1000)}<${group}mark>`, `<${group}mark>`.repeat(upTo(row % 40 ? 80 : 3000)));
    }
  })();
  const scrubber = new Scrubber(sqlite);
  onTestFinished(() => {
    sqlite.close();
    scrubber.close();
  });
  const holds = (group) => ['', '-wal'].some((end) => readFileSync(path + end).includes(`<${group}mark>`));
  return { path, sqlite, scrubber, holds };
}

test.each([
  ['with secure delete', 'PRAGMA secure_delete = ON'],
  ['that were deleted without it', 'PRAGMA secure_delete = OFF'],
  ['in a file that shrinks by itself', 'PRAGMA auto_vacuum = FULL; PRAGMA secure_delete = ON'],
])('no byte is left of rows %s, and the others are whole', async (_, settings) => {
  const { sqlite, scrubber, holds } = filled(settings, 3000);
  let leftBySqlite = 0;
  for (let group = 0; group < GROUPS - 1; group++) {
    const others = sqlite.prepare('SELECT * FROM said WHERE grp > ?').all(group);
    sqlite.prepare('DELETE FROM said WHERE grp = ?').run(group);
    sqlite.pragma('wal_checkpoint(TRUNCATE)');
    if (holds(group)) leftBySqlite++;
    await scrubber.run();
    expect(holds(group)).toBe(false);
    expect(JSON.stringify(sqlite.prepare('SELECT * FROM said').all()) === JSON.stringify(others)).toBe(true);
    expect(sqlite.pragma('integrity_check', { simple: true })).toBe('ok');
  }
  expect(leftBySqlite, 'times that SQLite alone left a copy').toBeGreaterThan(0);
});

test('a large file is scrubbed in steps, while it is written to', async () => {
  const { sqlite, scrubber, holds } = filled('PRAGMA secure_delete = OFF', 40_000);
  sqlite.exec('DELETE FROM said WHERE grp < 6; PRAGMA secure_delete = ON');
  let steps = 0;
  await scrubber.run(() => {
    steps++;
    sqlite.exec(`INSERT INTO said (grp, head, text) SELECT 99, head, text FROM said WHERE grp = 7 LIMIT 300`);
  });
  expect(steps).toBeGreaterThan(2);
  expect([0, 5, 6].map(holds)).toEqual([false, false, true]);
  expect(sqlite.prepare('SELECT count(*) FROM said WHERE grp = 99').pluck().get()).toBe(300 * steps);
  expect(sqlite.pragma('integrity_check', { simple: true })).toBe('ok');
});

test('it does not claim success while a reader keeps the log from being emptied', async () => {
  const { path, sqlite, scrubber } = filled('PRAGMA busy_timeout = 0', 50);
  const reader = new Sqlite(path, { readonly: true });
  reader.exec('BEGIN; SELECT * FROM said');
  sqlite.exec('DELETE FROM said');
  await expect(scrubber.run()).rejects.toThrow('Another program is using');
  reader.close();
  await scrubber.run();
});

test('a damaged list of free pages is not trusted, and the file stays as it is', async () => {
  const { path, sqlite, scrubber } = filled('PRAGMA secure_delete = OFF', 500);
  sqlite.exec('DELETE FROM said WHERE id > 250; PRAGMA wal_checkpoint(TRUNCATE)');
  const bytes = readFileSync(path);
  // The list gains the table's root page.
  const trunk = (bytes.readUInt32BE(32) - 1) * 4096;
  const count = bytes.readUInt32BE(trunk + 4);
  bytes.writeUInt32BE(count + 1, trunk + 4);
  bytes.writeUInt32BE(2, trunk + 8 + 4 * count);
  writeFileSync(path, bytes);
  await expect(scrubber.run()).rejects.toThrow('is damaged');
  expect(readFileSync(path).equals(bytes)).toBe(true);
});
