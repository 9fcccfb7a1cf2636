import { createHash } from 'node:crypto';
import { copyFileSync, mkdirSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Database } from '../../src/store/database.ts';
import { MIGRATIONS, migrate } from '../../src/store/migrations.ts';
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

  test('a callback that throws stops no other, and its commit does not look failed', () => {
    const { db, heard, add, notes } = open();
    const errors = [];
    db.on('callbackError', ({ message }) => errors.push(message));
    const fail = () => db.afterCommit(() => JSON.parse('{'));
    const result = db.transaction(() => {
      add('before');
      fail();
      add('after');
      return 'committed';
    });
    fail();
    expect([result, notes(), heard]).toEqual(['committed', ['before', 'after'], ['before', 'after']]);
    expect(errors).toEqual([expect.stringContaining('JSON'), expect.stringContaining('JSON')]);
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

  test('code that catches a full disk inside a transaction cannot commit the rest of it', () => {
    const { db, heard, add, notes } = open();
    db.get('PRAGMA max_page_count = 1');
    const carryOn = () => {
      add('before');
      expect(() => add('x'.repeat(100_000))).toThrow(/full/);
      add('after');
    };
    expect(() => db.transaction(carryOn)).toThrow(/Free some space/);
    add('later');
    expect([notes(), heard]).toEqual([['later'], ['later']]);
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

test('a first start that was killed while making the file leaves nothing in the way', () => {
  const folder = scratchFolder();
  for (const name of ['test.db.new', 'test.db.new-journal']) writeFileSync(join(folder, name), 'half written');
  const { db, add, notes } = open(join(folder, 'test.db'));
  add('first');
  expect(notes()).toEqual(['first']);
  db.close();
  expect(readdirSync(folder)).toEqual(['test.db']);
});

test('a released migration is never edited', () => {
  expect(createHash('sha256').update(MIGRATIONS[0]).digest('hex')).toBe(
    'dcab7637d6dc34f0174d0a90628e427bf6bdc2cad3d48e70cefd7d9372857e28',
  );
});

describe('migrations', () => {
  const [SEED, WIDEN] = [`${NOTES}; INSERT INTO notes VALUES ('old')`, 'ALTER TABLE notes ADD COLUMN tag TEXT'];

  function seeded() {
    const sqlite = new Sqlite(join(scratchFolder(), 'test.db'));
    onTestFinished(() => void sqlite.close());
    migrate(sqlite, [SEED]);
    return sqlite;
  }

  test('the old data is copied first, to a file that only the user can read', () => {
    const sqlite = seeded();
    expect(readdirSync(dirname(sqlite.name))).toEqual(['test.db']);
    migrate(sqlite, [SEED, 'DROP TABLE notes']);
    const copy = new Sqlite(`${sqlite.name}.v1.bak`);
    onTestFinished(() => void copy.close());
    expect(copy.prepare('SELECT * FROM notes').all()).toEqual([{ text: 'old' }]);
    expect([copy.pragma('user_version', { simple: true }), statSync(copy.name).mode & 0o777]).toEqual([1, 0o600]);
  });

  test('without a copy, none runs', () => {
    const sqlite = seeded();
    mkdirSync(`${sqlite.name}.v1.bak`);
    expect(() => migrate(sqlite, [SEED, 'DROP TABLE notes'])).toThrow('cannot be written');
    expect(sqlite.prepare('SELECT * FROM notes').all()).toEqual([{ text: 'old' }]);
  });

  test('one that fails halfway leaves the old data usable, and each runs once when they can', () => {
    const sqlite = seeded();
    const notes = () => sqlite.prepare('SELECT * FROM notes').all();
    expect(() => migrate(sqlite, [SEED, WIDEN, 'DELETE FROM notes; DROP TABLE missing'])).toThrow(
      /missing.*is as it was/,
    );
    migrate(sqlite, [SEED]);
    expect(notes()).toEqual([{ text: 'old' }]);

    migrate(sqlite, [SEED, WIDEN]);
    migrate(sqlite, [SEED, WIDEN]);
    expect(notes()).toEqual([{ text: 'old', tag: null }]);
  });
});

describe('a file that is refused keeps every byte', () => {
  /** The files as a crash leaves them, with commits in the log. */
  function crashed(sql) {
    const { db, path } = open();
    db.run(sql);
    const copy = join(scratchFolder(), 'test.db');
    for (const end of ['', '-wal']) copyFileSync(path + end, copy + end);
    return copy;
  }

  function expectRefused(path, message) {
    const bytes = () => ['', '-wal'].map((end) => readFileSync(path + end).toString('base64'));
    const before = bytes();
    expect(() => new Database(path)).toThrow(message);
    expect(bytes()).toEqual(before);
  }

  test("a newer Nodgate's, after a crash", () => {
    expectRefused(crashed('PRAGMA user_version = 999'), /newer Nodgate.*Upgrade/);
  });

  test('an emptied one, whose log may hold all that is left', () => {
    const path = crashed("INSERT INTO notes VALUES ('last words')");
    truncateSync(path);
    expectRefused(path, /is damaged.*nodgate restore/);
  });
});
