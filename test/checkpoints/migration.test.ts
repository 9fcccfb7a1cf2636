// Undo data as format 1 stored it.
import { statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { MIGRATIONS, migrate } from '../../src/store/migrations.ts';
import { versionOf } from '../../src/tools/files/disk.ts';
import { Rig } from './support.ts';

/** Each row is a finished write of task 1. A side is its text, or `{ version }` if it was too big to keep. */
function upgrade(rig, rows) {
  const sqlite = new Sqlite(join(rig.home, 'nodgate.db'));
  migrate(sqlite, MIGRATIONS.slice(0, 1));
  const insert = sqlite.prepare(
    `INSERT INTO file_writes (session_id, turn_id, at, done, path, temp, new_folder, old_version, new_version, old_content)
     VALUES (1, 1, ?, 1, ?, '', ?, ?, ?, ?)`,
  );
  const version = (side) => (typeof side === 'string' ? versionOf(Buffer.from(side)) : (side?.version ?? null));
  for (const [name, old, next, folder] of rows) {
    const content = typeof old === 'string' ? Buffer.from(old) : null;
    insert.run(Date.now(), rig.path(name), folder ? rig.path(folder) : null, version(old), version(next), content);
  }
  sqlite.close();
  rig.start();
}

test('nested new folders, Chinese names, an empty file and a path written twice are undone and redone', async () => {
  const rig = new Rig({ '文档/新/新/报告.md': '一', '文档/新/b': 'b', twice: 'third', empty: 'filled' });
  const later = rig.tree();
  upgrade(rig, [
    ['文档/新/新/报告.md', undefined, '一', '文档/新'],
    ['文档/新/b', undefined, 'b', '文档/新'],
    ['twice', 'first', 'second'],
    ['twice', 'second', 'third'],
    ['empty', '', 'filled'],
  ]);
  expect(await rig.undo(1)).toEqual({ written: ['empty', 'twice'], removed: ['文档/新/b', '文档/新/新/报告.md'] });
  expect(Object.keys(rig.tree())).toEqual(['empty', 'twice', '文档']);
  expect([rig.read('twice'), rig.read('empty')]).toEqual(['first', '']);
  await rig.redo(1);
  expect([rig.tree(), rig.db.all('SELECT * FROM journal_contents')]).toEqual([later, []]);
});

test('a big copy is removed, and a file that replaced a big one stays', async () => {
  const rig = new Rig({ copy: '', replaced: 'small' });
  truncateSync(rig.path('copy'), 9 * 1024 ** 2);
  const { ino, size, mtimeMs } = statSync(rig.path('copy'));
  upgrade(rig, [
    ['copy', undefined, { version: `${ino}:${size}:${mtimeMs}` }],
    ['replaced', { version: '1:9999999:1' }, 'small'],
  ]);
  expect([await rig.undo(1), rig.read('replaced')]).toEqual([{ removed: ['copy'], notHeld: ['replaced'] }, 'small']);
});
