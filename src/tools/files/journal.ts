// Every write is recorded, with the part that it replaces, before it happens. If a batch fails or a crash cuts it off, each
// file that holds exactly what was written to it is put back. Undoing a finished write is the job of src/checkpoints.
import { existsSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Database } from '../../store/database.ts';
import { sharedEnds } from '../../system/shared-ends.ts';
import { entryAt, isStillReal, MAX_WHOLE_BYTES, type Snapshot, snapshotAt } from './disk.ts';
import { CHANGED, fileProblem, toFileProblem, withFileProblems } from './problems.ts';
import {
  type Content,
  discard,
  flushFolder,
  missingFolder,
  removeFolders,
  rename,
  replaceNow,
  stage,
  tempBeside,
} from './staging.ts';

export interface Write {
  path: string;
  /** The file that the write is based on. If the file has changed since, nothing is written. */
  old: Snapshot | undefined;
  content: Content;
}

type Entry = Write & { id: number; temp: string };

interface FileWriteRow {
  path: string;
  temp: string;
  new_folder: string | null;
  old_version: string | null;
  new_version: string | null;
  /** What was between the first `same_head` and the last `same_tail` bytes, which the write does not change. */
  old_content: Buffer | null;
  same_head: number;
  same_tail: number;
}

function restore(row: FileWriteRow, restoreTemp: string): void {
  if (!isStillReal(row.path) || entryAt(row.path)?.isFile() === false) return;
  const written = snapshotAt(row.path);
  if (written?.version !== row.new_version) return;
  const { bytes } = written;
  const [head, tail] = [bytes.subarray(0, row.same_head), bytes.subarray(bytes.length - row.same_tail)];
  if (row.old_content) replaceNow(restoreTemp, row.path, Buffer.concat([head, row.old_content, tail]));
  else if (row.old_version === null) rmSync(row.path);
  flushFolder(dirname(row.path));
}

/** Safe to repeat, so a crash in the middle of a recovery does no harm. */
function revert(row: FileWriteRow): void {
  // If the temporary file still exists, the rename never happened, even if the target holds the same content.
  const wasWritten = row.new_version !== null && !existsSync(row.temp);
  const restoreTemp = `${row.temp}.old`;
  try {
    discard(restoreTemp);
    if (wasWritten) restore(row, restoreTemp);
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
      rename(temp, path);
    } catch (error) {
      throw toFileProblem(error, path);
    }
  }
  for (const folder of new Set(entries.map(({ path }) => dirname(path)))) flushFolder(folder);
}

export class Journal {
  constructor(private readonly db: Database) {}

  /** Writes all of the files or none, and returns their new versions by path. */
  async write(writes: Write[], signal: AbortSignal): Promise<Map<string, string>> {
    const entries = this.db.transaction(() => writes.map((write) => this.#record(write)));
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
      this.db.transaction(() => this.#finish(entries));
      return versions;
    } catch (error) {
      this.#revertAll(entries.toReversed());
      throw error;
    }
  }

  /** Call at start: rolls back any batch that a crash cut off. */
  recover(): void {
    this.#revertAll(this.db.all('SELECT id FROM file_writes ORDER BY id DESC'));
  }

  #record(write: Write): Entry {
    const { path, old, content } = write;
    const temp = tempBeside(path);
    // A larger file could not be read back whole.
    const canCompare = old && Buffer.isBuffer(content) && content.length <= MAX_WHOLE_BYTES;
    const { head, tail } = canCompare ? sharedEnds(old.bytes, content) : { head: 0, tail: 0 };
    const replaced = old?.whole ? old.bytes.subarray(head, old.bytes.length - tail) : null;
    const { id } = this.db.run(
      'INSERT INTO file_writes (path, temp, new_folder, old_version, old_content, same_head, same_tail) VALUES (?, ?, ?, ?, ?, ?, ?)',
      ...[path, temp, missingFolder(path) ?? null, old?.version ?? null, replaced, head, tail],
    );
    return { ...write, id, temp };
  }

  #finish(entries: Entry[]): void {
    for (const { id, path } of entries) {
      // An older write whose rollback failed must not later roll back this one.
      this.db.run('UPDATE file_writes SET new_version = NULL WHERE path = ? AND id != ?', path, id);
      this.db.run('DELETE FROM file_writes WHERE id = ?', id);
    }
  }

  #revertAll(rows: { id: number }[]): void {
    const settled: number[] = [];
    for (const { id } of rows) {
      // One at a time, since each row holds a file.
      const row = this.db.get<FileWriteRow>('SELECT * FROM file_writes WHERE id = ?', id);
      try {
        if (row) revert(row);
        settled.push(id);
      } catch {
        // It keeps its row, so that the next start tries again.
      }
    }
    this.db.run('DELETE FROM file_writes WHERE id IN (SELECT value FROM json_each(?))', JSON.stringify(settled));
  }
}
