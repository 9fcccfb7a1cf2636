import { statSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Database } from '../../src/store/database.ts';
import { migrate } from '../../src/store/migrations.ts';
import { scratchFolder } from '../support/util.ts';

const NOTES = 'CREATE TABLE IF NOT EXISTS notes (text TEXT)';

function open(path = join(scratchFolder(), 'test.db')) {
  const db = new Database(path);
  onTestFinished(() => db.close());
  db.run(NOTES);
  const heard = [];
  const add = (text) => {
    db.run('INSERT INTO notes VALUES (?)', text);
    db.afterCommit(() => heard.push(text));
  };
  const failing = (work) => () =>
    db.transaction(() => {
      work();
      throw new Error('halfway');
    });
  return { db, path, heard, add, failing, notes: () => db.all('SELECT text FROM notes').map(({ text }) => text) };
}

describe('transactions', () => {
  test('callbacks wait for the outermost commit', () => {
    const { db, heard, add } = open();
    db.transaction(() => {
      db.transaction(() => add('inner'));
      add('outer');
      expect(heard).toEqual([]);
    });
    add('alone');
    expect(heard).toEqual(['inner', 'outer', 'alone']);
  });

  test('a failure undoes all that is inside it, callbacks included', () => {
    const { db, heard, add, failing, notes } = open();
    expect(failing(() => db.transaction(() => add('lost')))).toThrow('halfway');
    db.transaction(() => add('kept'));
    expect([notes(), heard]).toEqual([['kept'], ['kept']]);
  });

  test('an inner failure that is caught undoes only itself', () => {
    const { db, heard, add, failing, notes } = open();
    db.transaction(() => {
      add('before');
      expect(failing(() => add('lost'))).toThrow('halfway');
      add('after');
    });
    expect(notes()).toEqual(['before', 'after']);
    expect(heard).toEqual(notes());
  });

  test('a full disk is reported as such, and work goes on when there is room', () => {
    const { db, heard, add, notes } = open();
    db.get('PRAGMA max_page_count = 1');
    const huge = () => db.transaction(() => db.transaction(() => add('x'.repeat(100_000))));
    expect(huge).toThrow(/full/);
    expect([notes(), heard]).toEqual([[], []]);
    db.get('PRAGMA max_page_count = 100000');
    huge();
    expect(notes()).toHaveLength(1);
  });

  test('commits outlive a close with a flush under way, in files that only the user can read', async () => {
    const { db, path, add } = open();
    add('first');
    const flushed = db.durable();
    expect([path, `${path}-wal`].map((file) => statSync(file).mode & 0o777)).toEqual([0o600, 0o600]);
    db.close();
    await flushed;
    expect(open(path).notes()).toEqual(['first']);
  });
});

describe('migrations', () => {
  const [SEED, WIDEN] = [`${NOTES}; INSERT INTO notes VALUES ('old')`, 'ALTER TABLE notes ADD COLUMN tag TEXT'];

  test('one that fails halfway leaves the old data usable, and each runs once when they can', () => {
    const sqlite = new Sqlite(':memory:');
    const notes = () => sqlite.prepare('SELECT * FROM notes').all();
    migrate(sqlite, [SEED]);
    expect(() => migrate(sqlite, [SEED, WIDEN, 'DELETE FROM notes; DROP TABLE missing'])).toThrow('missing');
    migrate(sqlite, [SEED]);
    expect(notes()).toEqual([{ text: 'old' }]);

    migrate(sqlite, [SEED, WIDEN]);
    migrate(sqlite, [SEED, WIDEN]);
    expect(notes()).toEqual([{ text: 'old', tag: null }]);
  });

  test("a newer Nodgate's database is refused, and left as it is", () => {
    const { db, path, add } = open();
    add('from the future');
    db.run('PRAGMA user_version = 999');
    db.close();
    expect(() => new Database(path)).toThrow(/newer Nodgate.*Upgrade/);

    const sqlite = new Sqlite(path);
    onTestFinished(() => void sqlite.close());
    expect(sqlite.pragma('user_version', { simple: true })).toBe(999);
    expect(sqlite.prepare('SELECT text FROM notes').all()).toEqual([{ text: 'from the future' }]);
  });
});
