// The contents of files, each stored once under its hash. They have a database of their own, so that the gateway's
// stays small, and a backup holds no copy of a project.
import { closeSync, existsSync, fdatasync, openSync, statfsSync } from 'node:fs';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import Sqlite from 'better-sqlite3';

const flush = promisify(fdatasync);
/** A commit blocks the event loop for longer the more it holds. */
const BATCH_BYTES = 2 * 1024 ** 2;
/** The gateway halts on a full disk, so checkpoints leave this much. */
const RESERVE_BYTES = 200 * 1024 ** 2;

const SCHEMA = `
  PRAGMA auto_vacuum = FULL;
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = NORMAL;
  PRAGMA cache_size = -2000;
  PRAGMA journal_size_limit = ${2 * BATCH_BYTES};
  CREATE TABLE IF NOT EXISTS contents (version TEXT PRIMARY KEY, content BLOB NOT NULL) STRICT`;

export class Contents {
  #sqlite: Sqlite.Database | undefined;
  readonly #statements = new Map<string, Sqlite.Statement<unknown[]>>();
  #batchBytes = 0;
  #isDirty = false;
  #isClosed = false;
  /** While `removeExcept` runs, the versions that were stored meanwhile. */
  #spared: Set<string> | undefined;

  constructor(private readonly path: string) {}

  /** Returns whether it is stored, which it is not if the disk is nearly full. It lasts once `durable` has resolved. */
  put(version: string, content: Buffer): boolean {
    this.#spared?.add(version);
    if (this.#prepared('SELECT 1 FROM contents WHERE version = ?').get(version)) return true;
    const sqlite = this.#open();
    if (!sqlite.inTransaction) {
      const { bavail, bsize } = statfsSync(dirname(this.path));
      if (bavail * bsize < RESERVE_BYTES) return false;
      sqlite.exec('BEGIN');
    }
    this.#prepared('INSERT INTO contents VALUES (?, ?)').run(version, content);
    this.#isDirty = true;
    this.#batchBytes += content.length;
    if (this.#batchBytes >= BATCH_BYTES) this.#commit();
    return true;
  }

  get(version: string): Buffer | undefined {
    const content = this.#prepared('SELECT content FROM contents WHERE version = ?').get(version);
    return Buffer.isBuffer(content) ? content : undefined;
  }

  has(version: string): boolean {
    return this.#prepared('SELECT 1 FROM contents WHERE version = ?').get(version) !== undefined;
  }

  /** Resolves when all that was put is on the disk. */
  async durable(): Promise<void> {
    if (!this.#isDirty) return;
    this.#isDirty = false;
    this.#commit();
    const log = openSync(`${this.path}-wal`, 'r+');
    await flush(log).finally(() => closeSync(log));
  }

  bytes(): number {
    if (!existsSync(this.path)) return 0;
    return Number(this.#prepared('SELECT page_count * page_size FROM pragma_page_count, pragma_page_size').get());
  }

  /** Removes every version but those that `findUsed` returns, and those that are put meanwhile. */
  async removeExcept(findUsed: () => Promise<Set<string>>, pause: () => Promise<void>): Promise<void> {
    if (!existsSync(this.path)) return;
    const spared = new Set<string>();
    this.#spared = spared;
    try {
      const used = await findUsed();
      for (const version of this.#prepared('SELECT version FROM contents').all().map(String)) {
        if (used.has(version) || spared.has(version)) continue;
        this.#prepared('DELETE FROM contents WHERE version = ?').run(version);
        await pause();
      }
    } finally {
      this.#spared = undefined;
    }
  }

  close(): void {
    this.#isClosed = true;
    this.#commit();
    this.#sqlite?.close();
  }

  #commit(): void {
    this.#batchBytes = 0;
    if (this.#sqlite?.inTransaction) this.#sqlite.exec('COMMIT');
  }

  #open(): Sqlite.Database {
    if (this.#isClosed) throw new Error('The gateway is stopping.');
    if (!this.#sqlite) {
      // It holds secret files too.
      if (!existsSync(this.path)) closeSync(openSync(this.path, 'a', 0o600));
      const sqlite = new Sqlite(this.path);
      try {
        this.#sqlite = sqlite.exec(SCHEMA);
      } finally {
        if (!this.#sqlite) sqlite.close();
      }
    }
    return this.#sqlite;
  }

  /** A statement that reads returns its first column. */
  #prepared(sql: string): Sqlite.Statement<unknown[]> {
    const statement = this.#statements.get(sql) ?? this.#open().prepare<unknown[]>(sql);
    this.#statements.set(sql, statement);
    return statement.reader ? statement.pluck() : statement;
  }
}
