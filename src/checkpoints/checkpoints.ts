// Every change that a task makes to a project can be taken back. This builds the parts that record and keep the changes.

import { join } from 'node:path';
import type { Logger } from 'pino';
import type { Database } from '../store/database.ts';
import { ChangeLog } from './change-log.ts';
import { Contents } from './contents.ts';
import type { RecorderParts } from './project-recorder.ts';
import { Recorder } from './recorder.ts';
import { Undoer } from './undo.ts';

export const CONTENTS_FILE = 'checkpoints.db';

interface Inputs extends Pick<RecorderParts, 'db' | 'gate' | 'env'> {
  home: string;
  log: Logger;
}

export class Checkpoints {
  readonly db: Database;
  readonly log: ChangeLog;
  readonly contents: Contents;
  readonly recorder: Recorder;
  readonly undoer: Undoer;

  constructor(private readonly inputs: Inputs) {
    const { home, db, gate, env, log: logger } = inputs;
    this.db = db;
    this.log = new ChangeLog(db);
    this.contents = new Contents(join(home, CONTENTS_FILE));
    this.recorder = new Recorder({ db, gate, env, logger, log: this.log, contents: this.contents });
    this.undoer = new Undoer(this);
  }

  /** Call it after the write journal has recovered. */
  start(): void {
    this.#takeOverJournal().catch((error: unknown) => this.inputs.log.warn({ err: error }, 'undo data was not moved'));
    this.recorder.recover();
    this.undoer.recover();
  }

  close(): void {
    this.recorder.close();
    this.contents.close();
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
