// Opens the database file. It never writes to one that is damaged or is from a newer version.
import { existsSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { Problem } from '../i18n/problem.ts';
import { type Text, t } from '../i18n/text.ts';
import { StorageFault } from './faults.ts';
import { migrate, versionOf } from './migrations.ts';

/** Every size of page is a multiple of this. */
const MIN_PAGE_BYTES = 512;

const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;
const hasLog = (path: string): boolean => sizeOf(`${path}-wal`) > 0;

/** Throws if the file was cut. SQLite would take an empty one for a new database, and fill up half a page with zeros. */
export function assertNotTruncated(path: string): void {
  const damaged = (how: Text): StorageFault => new StorageFault('damaged', path, new Problem(how));
  if (!existsSync(path)) {
    if (hasLog(path)) throw damaged(t('the file is gone, but its log is not', '文件不见了，但它的日志还在'));
    return;
  }
  const size = sizeOf(path);
  // A page that a full disk cut off is still whole in the log.
  if (size < MIN_PAGE_BYTES || (size % MIN_PAGE_BYTES > 0 && !hasLog(path)))
    throw damaged(size === 0 ? t('the file is empty', '文件是空的') : t('the file is cut short', '文件不完整'));
}

/** The file gets its name only once it has a header, so an empty one is never what a killed first start left. */
function create(path: string): void {
  const draft = `${path}.new`;
  for (const end of ['', '-journal', '-wal', '-shm']) rmSync(draft + end, { force: true });
  writeFileSync(draft, '', { mode: 0o600 });
  const sqlite = new Sqlite(draft);
  try {
    sqlite.exec('PRAGMA journal_mode = WAL');
  } finally {
    sqlite.close();
  }
  renameSync(draft, path);
}

/** Checks read-only first, because a writable connection merges a log left by a crash into the file when it closes. */
function checkVersionReadOnly(path: string): void {
  const sqlite = new Sqlite(path, { readonly: true });
  try {
    versionOf(sqlite);
  } finally {
    sqlite.close();
  }
}

export function openSqlite(path: string): Sqlite.Database {
  assertNotTruncated(path);
  if (!existsSync(path)) create(path);
  else if (hasLog(path)) checkVersionReadOnly(path);
  const sqlite = new Sqlite(path);
  try {
    // First, since setting the journal's mode is a write.
    versionOf(sqlite);
    sqlite.pragma('journal_mode = WAL');
    sqlite.pragma('synchronous = NORMAL');
    // What is deleted is overwritten, so that a forgotten session stays forgotten.
    sqlite.pragma('secure_delete = ON');
    // 4 MB instead of 16. The system's file cache has the other pages.
    sqlite.pragma('cache_size = -4000');
    // Waits for another program's lock. A transaction that begins with a read would fail at once.
    sqlite.exec('BEGIN IMMEDIATE; COMMIT');
    migrate(sqlite);
    return sqlite;
  } catch (error) {
    sqlite.close();
    throw error;
  }
}
