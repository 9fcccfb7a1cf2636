// The contents of files, each stored once under its hash. They have a database of their own, so that the gateway's
// stays small, and a backup holds no copy of a project. A large content is a list of pieces, each stored in the same way.
import { closeSync, existsSync, fdatasync, openSync, renameSync, rmSync, statfsSync } from 'node:fs';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import Sqlite from 'better-sqlite3';
import type { Logger } from 'pino';
import { attempt } from '../approval/shell/disk.ts';
import { Scrubber } from '../store/scrubber.ts';
import { errorCode } from '../system/paths.ts';
import { versionOf } from '../tools/files/disk.ts';
import { MAX_PIECE_BYTES, piecesOf } from './pieces.ts';

const flush = promisify(fdatasync);
/** A commit blocks the event loop for longer the more it holds. */
const BATCH_BYTES = 2 * 1024 ** 2;
/** The gateway halts on a full disk, so checkpoints leave this much. */
const RESERVE_BYTES = 200 * 1024 ** 2;

const SCHEMA = `
  PRAGMA auto_vacuum = FULL;
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = NORMAL;
  PRAGMA secure_delete = ON;
  PRAGMA cache_size = -2000;
  PRAGMA journal_size_limit = ${2 * BATCH_BYTES};
  CREATE TABLE IF NOT EXISTS contents (version TEXT PRIMARY KEY, content BLOB NOT NULL) STRICT;
  CREATE TABLE IF NOT EXISTS lists (version TEXT PRIMARY KEY, pieces TEXT NOT NULL) STRICT`;

export class Contents {
  /** Goes up whenever contents that were stored may have been lost. */
  losses = 0;
  #sqlite: Sqlite.Database | undefined;
  #scrubber: Scrubber | undefined;
  readonly #statements = new Map<string, Sqlite.Statement<unknown[]>>();
  #batchBytes = 0;
  #isDirty = false;
  #flushed: Promise<void> = Promise.resolve();
  #isClosed = false;
  /** For each `removeExcept` that is running, the versions that were stored meanwhile. */
  readonly #spared = new Set<Set<string>>();

  constructor(
    private readonly path: string,
    private readonly log: Logger,
  ) {}

  /** Returns whether it is stored, which it is not if the disk is nearly full. It lasts once `durable` has resolved. */
  put(version: string, content: Buffer): boolean {
    return this.#guarded(() => this.#store(version, content));
  }

  /** Nothing if it is not stored, or no longer matches its hash. */
  get(version: string): Buffer | undefined {
    const content = this.#guarded(() => this.#read(version));
    if (!content || versionOf(content) === version) return content;
    // This removes the damaged pieces, which the next copy would otherwise share.
    for (const piece of this.#guarded(() => this.#piecesListed(version)) ?? []) this.get(piece);
    this.#remove(version);
    this.losses++;
    return undefined;
  }

  has(version: string): boolean {
    return this.#guarded(() => this.#isStored(version));
  }

  /** After this, all that was put survives a kill, though not yet a power cut. */
  commit(): void {
    this.#batchBytes = 0;
    if (this.#sqlite?.inTransaction) this.#guarded(() => this.#sqlite?.exec('COMMIT'));
  }

  /** Resolves when all that was put is on the disk. */
  async durable(): Promise<void> {
    if (!this.#isDirty) return this.#flushed;
    this.commit();
    const log = openSync(`${this.path}-wal`, 'r+');
    this.#isDirty = false;
    const flushed = flush(log).finally(() => closeSync(log));
    this.#flushed = flushed.catch(() => {});
    return flushed;
  }

  bytes(): number {
    if (!existsSync(this.path)) return 0;
    const sql = 'SELECT page_count * page_size FROM pragma_page_count, pragma_page_size';
    return Number(this.#guarded(() => this.#prepared(sql).get()));
  }

  /** Removes every version but those that `findUsed` returns, and those that are put meanwhile. */
  async removeExcept(findUsed: () => Promise<Set<string>>, pause: () => Promise<void>): Promise<void> {
    if (!existsSync(this.path)) return;
    const spared = new Set<string>();
    this.#spared.add(spared);
    try {
      const used = await findUsed();
      // The lists come first, since those that stay keep their pieces.
      for (const table of ['lists', 'contents']) {
        for (const version of this.#guarded(() => this.#prepared(`SELECT version FROM ${table}`).all().map(String))) {
          if (!used.has(version) && !spared.has(version)) this.#remove(version);
          else if (table === 'lists')
            for (const piece of this.#guarded(() => this.#piecesListed(version)) ?? []) used.add(piece);
          await pause();
        }
      }
    } finally {
      this.#spared.delete(spared);
    }
  }

  /** Resolves when the file and its log hold no byte of what was removed before the call. */
  async scrub(): Promise<void> {
    if (!existsSync(this.path)) return;
    this.#scrubber ??= new Scrubber(this.#guarded(() => this.#open()));
    await this.#scrubber.run(() => this.commit());
  }

  close(): void {
    this.#isClosed = true;
    attempt(() => this.commit());
    this.#sqlite?.close();
    this.#scrubber?.close();
  }

  #isStored(version: string): boolean {
    const sql = 'SELECT 1 FROM contents WHERE version = ? UNION ALL SELECT 1 FROM lists WHERE version = ?';
    return this.#prepared(sql).get(version, version) !== undefined;
  }

  #piecesListed(version: string): string[] | undefined {
    const pieces = this.#prepared('SELECT pieces FROM lists WHERE version = ?').get(version);
    return typeof pieces === 'string' ? pieces.split(' ') : undefined;
  }

  #read(version: string): Buffer | undefined {
    const rowOf = (key: string): unknown => this.#prepared('SELECT content FROM contents WHERE version = ?').get(key);
    const whole = rowOf(version);
    if (Buffer.isBuffer(whole)) return whole;
    const pieces = this.#piecesListed(version);
    return pieces && Buffer.concat(pieces.map(rowOf).filter((piece) => Buffer.isBuffer(piece)));
  }

  #store(version: string, content: Buffer): boolean {
    for (const spared of this.#spared) spared.add(version);
    if (this.#isStored(version)) return true;
    if (content.length <= MAX_PIECE_BYTES) return this.#insert('contents', version, content);
    const pieces = piecesOf(content).map((bytes) => ({ bytes, version: versionOf(bytes) }));
    return (
      pieces.every((piece) => this.#store(piece.version, piece.bytes)) &&
      this.#insert('lists', version, pieces.map((piece) => piece.version).join(' '))
    );
  }

  #insert(table: 'contents' | 'lists', version: string, content: Buffer | string): boolean {
    const sqlite = this.#open();
    if (!sqlite.inTransaction) {
      const { bavail, bsize } = statfsSync(dirname(this.path));
      if (bavail * bsize < RESERVE_BYTES) return false;
      sqlite.exec('BEGIN');
    }
    this.#prepared(`INSERT INTO ${table} VALUES (?, ?)`).run(version, content);
    this.#isDirty = true;
    this.#batchBytes += content.length;
    if (this.#batchBytes >= BATCH_BYTES) this.commit();
    return true;
  }

  #remove(version: string): void {
    for (const table of ['lists', 'contents'])
      this.#guarded(() => this.#prepared(`DELETE FROM ${table} WHERE version = ?`).run(version));
  }

  /** A damaged file would stop every later checkpoint, so it is set aside, and the work is done on a new one. */
  #guarded<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      // Any failure may have rolled the open batch back.
      this.losses++;
      if (!/^SQLITE_(CORRUPT|NOTADB)/.test(errorCode(error) ?? '')) throw error;
      this.log.warn({ err: error, path: this.path }, 'the contents of checkpoints are damaged, and were set aside');
      this.#sqlite?.close();
      this.#scrubber?.close();
      [this.#sqlite, this.#scrubber, this.#isDirty] = [undefined, undefined, false];
      this.#statements.clear();
      for (const end of ['-wal', '-shm']) rmSync(this.path + end, { force: true });
      renameSync(this.path, `${this.path}.damaged`);
      return work();
    }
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
