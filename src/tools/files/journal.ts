// Every write is recorded, with the old content, before it happens. Rolling back a batch and undoing a
// turn are then the same step: put back each file that still holds exactly what was written to it.
import { existsSync, renameSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { isClockInDoubt } from '../../store/clock.ts';
import type { Database } from '../../store/database.ts';
import type { CallContext } from '../contract.ts';
import { entryAt, isStillReal, type Snapshot, snapshotAt } from './disk.ts';
import { CHANGED, fileProblem, toFileProblem, withFileProblems } from './problems.ts';
import {
  type Content,
  discard,
  flushFolder,
  missingFolder,
  removeFolders,
  replaceNow,
  stage,
  tempBeside,
} from './staging.ts';

export const KEPT_MS = 14 * 24 * 3_600_000;

export interface Write {
  path: string;
  /** The file that the write is based on. If the file has changed since, nothing is written. */
  old: Snapshot | undefined;
  content: Content;
}

export interface Undone {
  restored: string[];
  removed: string[];
  /** Changed since, or too big to have been kept. */
  skipped: string[];
}

type Turn = Pick<CallContext, 'sessionId' | 'turnId'>;
type Entry = Write & { id: number; temp: string };

interface FileWriteRow {
  path: string;
  temp: string;
  new_folder: string | null;
  old_version: string | null;
  new_version: string | null;
  old_content: Buffer | null;
}

function restore(row: FileWriteRow, restoreTemp: string): keyof Undone {
  if (!isStillReal(row.path) || entryAt(row.path)?.isFile() === false) return 'skipped';
  const outcome = row.old_version === null ? 'removed' : 'restored';
  const version = snapshotAt(row.path)?.version ?? null;
  if (version === row.old_version) return outcome;
  if (version !== row.new_version) return 'skipped';
  if (row.old_content) replaceNow(restoreTemp, row.path, row.old_content);
  else if (row.old_version === null) rmSync(row.path);
  else return 'skipped';
  flushFolder(dirname(row.path));
  return outcome;
}

/** Safe to repeat, so a crash in the middle of a recovery or an undo does no harm. */
function revert(row: FileWriteRow): keyof Undone {
  // If the temporary file still exists, the rename never happened, even if the target holds the same content.
  const wasWritten = row.new_version !== null && !existsSync(row.temp);
  const restoreTemp = `${row.temp}.old`;
  try {
    discard(restoreTemp);
    return wasWritten ? restore(row, restoreTemp) : 'skipped';
  } catch (error) {
    throw toFileProblem(error, row.path);
  } finally {
    discard(restoreTemp);
    discard(row.temp);
    if (row.new_folder) removeFolders(row.path, row.new_folder);
  }
}

/** Synchronous, so that nothing else in this process can come between the check and the last rename. */
function renameIntoPlace(entries: Entry[]): void {
  for (const { path, old } of entries) {
    if (snapshotAt(path)?.version !== old?.version) throw fileProblem(path, CHANGED);
  }
  for (const { path, temp } of entries) {
    try {
      renameSync(temp, path);
    } catch (error) {
      throw toFileProblem(error, path);
    }
  }
  for (const folder of new Set(entries.map(({ path }) => dirname(path)))) flushFolder(folder);
}

export class Journal {
  constructor(private readonly db: Database) {}

  /** Writes all of the files or none, and returns their new versions by path. */
  async write(turn: Turn, writes: Write[], signal: AbortSignal): Promise<Map<string, string>> {
    const entries = this.db.transaction(() => writes.map((write) => this.#record(turn, write)));
    const versions = new Map<string, string>();
    try {
      await this.db.durable();
      for (const { id, temp, path, content } of entries) {
        signal.throwIfAborted();
        const version = await withFileProblems(path, () => stage(temp, path, content, signal));
        this.db.run('UPDATE file_writes SET new_version = ? WHERE id = ?', version, id);
        versions.set(path, version);
      }
      await this.db.durable();
      signal.throwIfAborted();
      renameIntoPlace(entries);
      this.db.transaction(() => this.#finish(turn, entries));
      return versions;
    } catch (error) {
      this.#revertAll(entries.toReversed());
      throw error;
    }
  }

  /** Call at start: rolls back any batch that a crash cut off. */
  recover(): void {
    this.#revertAll(this.db.all('SELECT id FROM file_writes WHERE done = 0 ORDER BY id DESC'));
  }

  /**
   * Takes back the writes of the session's last turn that wrote; called again, those of the turn before.
   * If a file cannot be written, this throws once the others are back, and the next call tries that one again.
   */
  async undo(sessionId: number): Promise<Undone | undefined> {
    await this.db.durable();
    const rows = this.db.all<{ id: number }>(
      `SELECT id FROM file_writes WHERE session_id = ? AND done = 1 AND turn_id =
         (SELECT turn_id FROM file_writes WHERE session_id = ? AND done = 1 ORDER BY id DESC LIMIT 1)
       ORDER BY id DESC`,
      sessionId,
      sessionId,
    );
    if (rows.length === 0) return undefined;
    const { undone, errors } = this.#revertAll(rows);
    if (errors.length > 0) throw errors[0];
    return undone;
  }

  #record({ sessionId, turnId }: Turn, write: Write): Entry {
    const { path, old } = write;
    const temp = tempBeside(path);
    const { id } = this.db.run(
      `INSERT INTO file_writes (session_id, turn_id, at, path, temp, new_folder, old_version, old_content)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
      sessionId,
      turnId,
      Date.now(),
      path,
      temp,
      missingFolder(path) ?? null,
      old?.version ?? null,
      old?.whole ? old.bytes : null,
    );
    return { ...write, id, temp };
  }

  #finish({ sessionId, turnId }: Turn, entries: Entry[]): void {
    for (const { id, path, old } of entries) {
      // An older write whose rollback failed must not later roll back this one.
      this.db.run('UPDATE file_writes SET new_version = NULL WHERE done = 0 AND path = ? AND id != ?', path, id);
      // A turn that writes one file again and again needs only its first content kept.
      const { changes: merged } = this.db.run(
        `UPDATE file_writes SET new_version = (SELECT new_version FROM file_writes WHERE id = ?)
         WHERE done = 1 AND new_version = ? AND id =
           (SELECT max(id) FROM file_writes WHERE session_id = ? AND turn_id = ? AND path = ? AND id < ?)`,
        id,
        old?.version ?? null,
        sessionId,
        turnId,
        path,
        id,
      );
      this.db.run(merged ? 'DELETE FROM file_writes WHERE id = ?' : 'UPDATE file_writes SET done = 1 WHERE id = ?', id);
    }
    if (isClockInDoubt(this.db, Date.now())) return;
    this.db.run(
      `DELETE FROM file_writes WHERE done = 1 AND (session_id, turn_id) IN
         (SELECT session_id, turn_id FROM file_writes WHERE at < ? AND turn_id != ?)`,
      Date.now() - KEPT_MS,
      turnId,
    );
  }

  /** A file that cannot be restored now keeps its row, so that the next start or undo tries again. */
  #revertAll(rows: { id: number }[]): { undone: Undone; errors: unknown[] } {
    const undone: Undone = { restored: [], removed: [], skipped: [] };
    const errors: unknown[] = [];
    const settled: number[] = [];
    for (const { id } of rows) {
      // One at a time, since each row holds a file.
      const row = this.db.get<FileWriteRow>('SELECT * FROM file_writes WHERE id = ?', id);
      try {
        const paths = row && undone[revert(row)];
        if (paths && !paths.includes(row.path)) paths.unshift(row.path);
        settled.push(id);
      } catch (error) {
        errors.push(error);
      }
    }
    this.db.run('DELETE FROM file_writes WHERE id IN (SELECT value FROM json_each(?))', JSON.stringify(settled));
    return { undone, errors };
  }
}
