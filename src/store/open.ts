// Opens the database's file, and writes nothing to one that is damaged or not ours to change.
import { closeSync, openSync, statSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { StorageFault } from './faults.ts';
import { migrate, versionOf } from './migrations.ts';

const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** A connection that may write folds a crash's log into the file as it closes, or deletes it if the file is empty. */
function lookBeforeWriting(path: string): void {
  if (sizeOf(`${path}-wal`) === 0) return;
  if (sizeOf(path) === 0) throw new StorageFault('damaged', path, 'the file is empty, but its log is not');
  const sqlite = new Sqlite(path, { readonly: true });
  try {
    versionOf(sqlite);
  } finally {
    sqlite.close();
  }
}

export function openSqlite(path: string): Sqlite.Database {
  lookBeforeWriting(path);
  closeSync(openSync(path, 'a', 0o600));
  const sqlite = new Sqlite(path);
  try {
    // First, since setting the journal's mode is a write.
    versionOf(sqlite);
    sqlite.pragma('journal_mode = WAL');
    sqlite.pragma('synchronous = NORMAL');
    migrate(sqlite);
    return sqlite;
  } catch (error) {
    sqlite.close();
    throw error;
  }
}
