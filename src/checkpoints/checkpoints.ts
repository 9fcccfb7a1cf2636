// Every change that a task makes to a project can be taken back. This builds the parts that record and keep the changes.

import { join } from 'node:path';
import type { Logger } from 'pino';
import { isClockInDoubt } from '../store/clock.ts';
import type { Database } from '../store/database.ts';
import { ChangeLog } from './change-log.ts';
import { Contents } from './contents.ts';
import type { RecorderParts } from './project-recorder.ts';
import { Recorder } from './recorder.ts';
import { Undoer } from './undo.ts';

export const CONTENTS_FILE = 'checkpoints.db';
/** Past this, the oldest checkpoints go early. */
const MAX_STORE_BYTES = 2 * 1024 ** 3;

interface Inputs extends Pick<RecorderParts, 'db' | 'gate' | 'env' | 'limits'> {
  maxBytes?: number;
  home: string;
  log: Logger;
}

export class Checkpoints {
  readonly db: Database;
  readonly log: ChangeLog;
  readonly contents: Contents;
  readonly recorder: Recorder;
  readonly undoer: Undoer;
  readonly maxBytes: number;
  /** The size at which the store is pruned without waiting for the daily pass. */
  #pruneAtBytes: number;

  constructor(private readonly inputs: Inputs) {
    const { home, db, gate, env, limits, log: logger, maxBytes = MAX_STORE_BYTES } = inputs;
    this.maxBytes = maxBytes;
    this.#pruneAtBytes = maxBytes;
    this.db = db;
    this.log = new ChangeLog(db);
    this.contents = new Contents(join(home, CONTENTS_FILE), logger);
    this.recorder = new Recorder({ db, gate, env, limits, logger, log: this.log, contents: this.contents });
    this.undoer = new Undoer(this);
    this.recorder.on('recorded', () =>
      this.#pruneIfTooBig().catch(
        (error: unknown) => this.recorder.isClosed || logger.warn({ err: error }, 'pruning failed'),
      ),
    );
  }

  /** Call it after the write journal has recovered. */
  start(jobs: Parameters<Recorder['recover']>[0] = []): void {
    this.#takeOverJournal().catch((error: unknown) => this.inputs.log.warn({ err: error }, 'undo data was not moved'));
    this.recorder.recover(jobs);
    this.undoer.recover();
  }

  close(): void {
    this.recorder.close();
    this.contents.close();
  }

  async #pruneIfTooBig(): Promise<void> {
    const { db, contents, maxBytes } = this;
    const bytes = contents.bytes();
    if (bytes <= maxBytes) this.#pruneAtBytes = maxBytes;
    if (bytes <= this.#pruneAtBytes || isClockInDoubt(db, Date.now())) return;
    // What is in use can be over the limit by itself. Then the next try waits until the store has grown again.
    this.#pruneAtBytes = bytes + maxBytes / 8;
    await (await import('./prune.ts')).pruneCheckpoints(this, Date.now());
  }

  /** Finishes migration 2, which cannot write to another database. */
  async #takeOverJournal(): Promise<void> {
    const { db, contents } = this;
    const moved = db.all<{ version: string }>('SELECT version FROM journal_contents').filter(({ version }) => {
      const row = db.get<{ content: Buffer }>('SELECT content FROM journal_contents WHERE version = ?', version);
      return row && contents.put(version, row.content);
    });
    await contents.durable();
    for (const { version } of moved) db.run('DELETE FROM journal_contents WHERE version = ?', version);
  }
}
