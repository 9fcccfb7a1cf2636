import { EventEmitter } from 'node:events';
import {
  closeSync,
  fdatasync,
  fstatSync,
  openSync,
  renameSync,
  rmSync,
  type Stats,
  statfsSync,
  statSync,
} from 'node:fs';
import { promisify } from 'node:util';
import type Sqlite from 'better-sqlite3';
import { messageOf, type Problem } from '../i18n/problem.ts';
import { asStorageFault, isOutage, StorageFault } from './faults.ts';
import { copyDatabase } from './migrations.ts';
import { openSqlite } from './open.ts';
import { Scrubber } from './scrubber.ts';

type Parameter = string | number | Buffer | null;

const flush = promisify(fdatasync);

/** Waiting for another program's lock stops the whole process, so it is brief, and not repeated while the lock lasts. */
const LOCK_WAIT_MS = 1000;
/** A full disk counts as usable again when this much is free. With less, the next reply would fill it. */
const MIN_FREE_BYTES = 2 * 1024 * 1024;

/** Whether the open files are still at their paths. SQLite itself keeps using a deleted file, and reports nothing. */
export type FileState = 'in-place' | 'deleted' | 'replaced' | 'moved';

/** Compares inodes: an open file keeps its inode number. */
function whatIsAt(path: string, open: Stats): 'same' | 'other' | 'nothing' {
  const found = statSync(path, { throwIfNoEntry: false });
  return !found ? 'nothing' : found.ino === open.ino && found.dev === open.dev ? 'same' : 'other';
}

interface DatabaseEvents {
  /** Before each write. Transactions are synchronous, so whatever a listener defers runs after the commit. */
  write: [];
  /** Just before the fault is thrown. */
  fault: [StorageFault];
  /** An `afterCommit` callback threw. With no listener, that becomes a process warning. */
  callbackError: [error: unknown];
}

/**
 * The one SQLite file. A commit survives the death of the process at once; it survives a power cut
 * once `durable()` has resolved, so await that before an acknowledgement or a side effect.
 */
export class Database extends EventEmitter<DatabaseEvents> {
  /** Set by whoever has found that the file was deleted, replaced or moved. */
  displaced: Problem | undefined;
  #sqlite: Sqlite.Database;
  #file: Stats;
  #scrubber: Scrubber | undefined;
  readonly #statements = new Map<string, Sqlite.Statement<Parameter[]>>();
  #wal: number;
  #afterCommit: (() => void)[] = [];
  #depth = 0;
  /** An outage may have rolled the transaction back, so code that catches it must not go on to commit the rest. */
  #abortedBy: StorageFault | undefined;
  #damage: StorageFault | undefined;
  #outage: StorageFault | undefined;
  #waitsForLocks = false;
  #dirty = false;
  #flushing: Promise<void> = Promise.resolve();
  #nextFlush: Promise<void> | undefined;

  constructor(private path: string) {
    super();
    this.#sqlite = this.#guarded(() => openSqlite(path));
    this.#file = statSync(path);
    // SQLite holds no lock on the log file, so a second descriptor cannot disturb its locking.
    this.#wal = openSync(`${path}-wal`, 'r+');
    this.#waitForLocks(true);
  }

  /** What is wrong with the file: an outage until a `probe` succeeds, and damage for as long as it is open. */
  get fault(): Problem | undefined {
    return this.#outage ?? this.#damage ?? this.displaced;
  }

  /** Where the file is now. */
  get location(): string {
    return this.path;
  }

  get<Row>(sql: string, ...parameters: Parameter[]): Row | undefined {
    return this.#guarded(() => this.#prepared(sql).get(...parameters) as Row | undefined);
  }

  all<Row>(sql: string, ...parameters: Parameter[]): Row[] {
    return this.#guarded(() => this.#prepared(sql).all(...parameters) as Row[]);
  }

  /** Returns how many rows changed, and the id of the row that an INSERT added. */
  run(sql: string, ...parameters: Parameter[]): { changes: number; id: number } {
    const { changes, lastInsertRowid } = this.#guarded(() => this.#prepared(sql).run(...parameters));
    return { changes, id: Number(lastInsertRowid) };
  }

  /** Runs synchronous `work` all or nothing. Inside another transaction, it commits with that one. */
  transaction<Result>(work: () => Result): Result {
    const outermost = this.#depth === 0;
    const callbacksBefore = this.#afterCommit.length;
    let result: Result;
    this.run('SAVEPOINT work');
    this.#depth++;
    try {
      result = work();
      this.run('RELEASE work');
    } catch (error) {
      this.#afterCommit.length = callbacksBefore;
      // A full disk has rolled everything back already.
      if (this.#sqlite.inTransaction) this.#sqlite.exec(outermost ? 'ROLLBACK' : 'ROLLBACK TO work; RELEASE work');
      throw error;
    } finally {
      this.#depth--;
      if (outermost) this.#abortedBy = undefined;
    }
    if (outermost) for (const callback of this.#afterCommit.splice(0)) this.#callBack(callback);
    return result;
  }

  hasFreeSpace(): boolean {
    const { bavail, bsize } = statfsSync(this.path);
    return bavail * bsize >= MIN_FREE_BYTES;
  }

  fileState(): FileState {
    const wal = fstatSync(this.#wal);
    const [file, log] = [whatIsAt(this.path, this.#file), whatIsAt(`${this.path}-wal`, wal)];
    // The log has a name, but not this one: the folder was renamed, and commits are still kept there.
    if (log !== 'same' && wal.nlink > 0 && file !== 'same') return 'moved';
    if (file === 'other') return 'replaced';
    return file === 'same' && log === 'same' ? 'in-place' : 'deleted';
  }

  /** Writes all that is stored to a new file at `path`, and goes on with that one. Call it outside a transaction. */
  moveTo(path: string): void {
    const draft = `${path}.new`;
    copyDatabase(this.#sqlite, draft);
    // SQLite would apply a log that stayed behind to whichever database has that name next.
    if (path === this.path || whatIsAt(`${this.path}-wal`, fstatSync(this.#wal)) === 'same')
      for (const end of ['-wal', '-shm']) rmSync(this.path + end, { force: true });
    renameSync(draft, path);
    const sqlite = openSqlite(path);
    const wal = openSync(`${path}-wal`, 'r+');
    this.close();
    this.#statements.clear();
    [this.path, this.#sqlite, this.#file, this.#wal] = [path, sqlite, statSync(path), wal];
    this.#waitsForLocks = false;
    this.#waitForLocks(true);
  }

  /** A write that changes nothing, to find out whether an outage is over. */
  probe(): void {
    this.run(`PRAGMA user_version = ${this.#sqlite.pragma('user_version', { simple: true })}`);
    this.#waitForLocks(true);
    this.afterCommit(() => {
      this.#outage = undefined;
    });
  }

  /** Calls back once the current transaction has committed, and never if it rolls back. A throw fails nothing else. */
  afterCommit(callback: () => void): void {
    if (this.#depth > 0) this.#afterCommit.push(callback);
    else this.#callBack(callback);
  }

  /** Resolves when every commit so far is on the disk. Callers share one flush, off the main thread. */
  durable(): Promise<void> {
    if (!this.#dirty) return this.#flushing;
    const begin = (): Promise<void> => {
      this.#dirty = false;
      this.#nextFlush = undefined;
      this.#flushing = this.#sqlite.open ? flush(this.#wal).catch((error) => this.#fail(error)) : Promise.resolve();
      return this.#flushing;
    };
    this.#nextFlush ??= this.#flushing.then(begin, begin);
    return this.#nextFlush;
  }

  /** Resolves when the file and its log hold no byte of what was deleted before the call. */
  async scrub(): Promise<void> {
    this.#scrubber ??= new Scrubber(this.#sqlite);
    await this.#scrubber.run(() => {
      // Another database may have the name by now.
      if (this.fileState() !== 'in-place') throw this.displaced ?? new Error(`${this.path} has been moved.`);
    });
  }

  close(): void {
    if (!this.#sqlite.open) return;
    this.#sqlite.close();
    this.#scrubber?.close();
    this.#scrubber = undefined;
    const wal = this.#wal;
    const release = (): void => closeSync(wal);
    this.#flushing.then(release, release);
  }

  /** The commit stands whatever happens here, so its caller must not be told that it failed. */
  #callBack(callback: () => void): void {
    try {
      callback();
    } catch (error) {
      if (!this.emit('callbackError', error)) process.emitWarning(messageOf(error));
    }
  }

  #guarded<Result>(work: () => Result): Result {
    if (this.#abortedBy) throw this.#abortedBy;
    try {
      return work();
    } catch (error) {
      this.#fail(error);
    }
  }

  #fail(cause: unknown): never {
    const error = asStorageFault(cause, this.path);
    if (!(error instanceof StorageFault)) throw error;
    if (error.kind === 'damaged') this.#damage = error;
    else this.#outage = error;
    if (this.#depth > 0 && isOutage(error)) this.#abortedBy = error;
    if (error.kind === 'locked') this.#waitForLocks(false);
    this.emit('fault', error);
    throw error;
  }

  #waitForLocks(waits: boolean): void {
    if (waits !== this.#waitsForLocks) this.#sqlite.pragma(`busy_timeout = ${waits ? LOCK_WAIT_MS : 0}`);
    this.#waitsForLocks = waits;
  }

  #prepared(sql: string): Sqlite.Statement<Parameter[]> {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.#sqlite.prepare<Parameter[]>(sql);
      this.#statements.set(sql, statement);
    }
    if (statement.readonly) return statement;
    this.#dirty = true;
    this.emit('write');
    return statement;
  }
}
