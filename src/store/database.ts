import { closeSync, fdatasync, openSync } from 'node:fs';
import { promisify } from 'node:util';
import Sqlite from 'better-sqlite3';
import { migrate } from './migrations.ts';

type Parameter = string | number | Buffer | null;

const flush = promisify(fdatasync);

/**
 * The one SQLite file. A commit survives the death of the process at once; it survives a power cut
 * once `durable()` has resolved, so await that before an acknowledgement or a side effect.
 */
export class Database {
  /** Called before each write. Transactions are synchronous, so whatever it defers runs after the commit. */
  onWrite: () => void = () => {};
  readonly #sqlite: Sqlite.Database;
  readonly #statements = new Map<string, Sqlite.Statement<Parameter[]>>();
  readonly #wal: number;
  #afterCommit: (() => void)[] = [];
  #dirty = false;
  #flushing: Promise<void> = Promise.resolve();
  #nextFlush: Promise<void> | undefined;

  constructor(path: string) {
    closeSync(openSync(path, 'a', 0o600));
    this.#sqlite = new Sqlite(path);
    try {
      this.#sqlite.pragma('journal_mode = WAL');
      this.#sqlite.pragma('synchronous = NORMAL');
      migrate(this.#sqlite);
      // SQLite holds no lock on the log file, so a second descriptor cannot disturb its locking.
      this.#wal = openSync(`${path}-wal`, 'r+');
    } catch (error) {
      this.#sqlite.close();
      throw error;
    }
  }

  get<Row>(sql: string, ...parameters: Parameter[]): Row | undefined {
    return this.#prepared(sql).get(...parameters) as Row | undefined;
  }

  all<Row>(sql: string, ...parameters: Parameter[]): Row[] {
    return this.#prepared(sql).all(...parameters) as Row[];
  }

  /** Returns how many rows changed, and the id of the row that an INSERT added. */
  run(sql: string, ...parameters: Parameter[]): { changes: number; id: number } {
    const { changes, lastInsertRowid } = this.#prepared(sql).run(...parameters);
    return { changes, id: Number(lastInsertRowid) };
  }

  /** Runs synchronous `work` all or nothing. Inside another transaction, it commits with that one. */
  transaction<Result>(work: () => Result): Result {
    const outermost = !this.#sqlite.inTransaction;
    const callbacksBefore = this.#afterCommit.length;
    let result: Result;
    this.#prepared('SAVEPOINT work').run();
    try {
      result = work();
      this.#prepared('RELEASE work').run();
    } catch (error) {
      this.#afterCommit.length = callbacksBefore;
      // A full disk has rolled everything back already.
      if (this.#sqlite.inTransaction) this.#sqlite.exec(outermost ? 'ROLLBACK' : 'ROLLBACK TO work; RELEASE work');
      throw error;
    }
    if (outermost) for (const callback of this.#afterCommit.splice(0)) callback();
    return result;
  }

  /** Calls back once the current transaction has committed, and never if it rolls back. */
  afterCommit(callback: () => void): void {
    if (this.#sqlite.inTransaction) this.#afterCommit.push(callback);
    else callback();
  }

  /** Resolves when every commit so far is on the disk. Callers share one flush, off the main thread. */
  durable(): Promise<void> {
    if (!this.#dirty) return this.#flushing;
    const begin = (): Promise<void> => {
      this.#dirty = false;
      this.#nextFlush = undefined;
      this.#flushing = this.#sqlite.open ? flush(this.#wal) : Promise.resolve();
      return this.#flushing;
    };
    this.#nextFlush ??= this.#flushing.then(begin, begin);
    return this.#nextFlush;
  }

  close(): void {
    if (!this.#sqlite.open) return;
    this.#sqlite.close();
    const release = (): void => closeSync(this.#wal);
    this.#flushing.then(release, release);
  }

  #prepared(sql: string): Sqlite.Statement<Parameter[]> {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.#sqlite.prepare<Parameter[]>(sql);
      this.#statements.set(sql, statement);
    }
    if (statement.readonly) return statement;
    this.#dirty = true;
    this.onWrite();
    return statement;
  }
}
