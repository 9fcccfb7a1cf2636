// What one project held when it was last looked at. Looking again reads only the files whose stamp has changed.
import { dirname } from 'node:path';
import type { AutoRunFiles } from '../approval/auto-run.ts';
import type { Database } from '../store/database.ts';
import { settledStamp } from '../system/stamp.ts';
import { yieldIfDue } from '../system/time-slicer.ts';
import { MAX_WHOLE_BYTES } from '../tools/files/disk.ts';
import { capture, isOutOfReach } from './capture.ts';
import type { Contents } from './contents.ts';
import { type Change, type FileState, isSameState, isTooBig } from './state.ts';
import { type Entry, type WalkOptions, walk } from './walk.ts';

const ROWS_AT_ONCE = 2000;

interface KnownFile {
  state: FileState;
  stamp: string | undefined;
}

/** How the project differs from its snapshot. */
export interface Survey {
  changes: Change[];
  /** What `save` must store. It includes new stamps of unchanged files. */
  updates: [path: string, file: KnownFile | undefined][];
  /** What a sandboxed command must not write: what is too big to hold, and files with a hard link from elsewhere. */
  unprotected: string[];
  /** The outermost files and folders that other programs run by themselves. */
  autoRun: Entry[];
}

function linkedFromElsewhere(entries: Entry[]): Entry[] {
  const linked = entries.filter(({ stats }) => stats.isFile() && stats.nlink > 1);
  const counts = new Map<number, number>();
  for (const { stats } of linked) counts.set(stats.ino, (counts.get(stats.ino) ?? 0) + 1);
  return linked.filter(({ stats }) => counts.get(stats.ino) !== stats.nlink);
}

export class Snapshot {
  readonly #files = new Map<string, KnownFile>();
  readonly #opened = new Set<string>();
  /** `contents.losses` when the stamps were last checked against what is stored. */
  #checkedAt: number | undefined;

  private constructor(
    private readonly db: Database,
    private readonly contents: Contents,
    readonly project: string,
    private readonly id: number,
  ) {}

  static async load(db: Database, contents: Contents, project: string): Promise<Snapshot> {
    const sql = `INSERT INTO snapshots (project, used_at) VALUES (?, ?)
      ON CONFLICT DO UPDATE SET used_at = excluded.used_at RETURNING id`;
    const snapshot = new Snapshot(db, contents, project, db.get<{ id: number }>(sql, project, Date.now())?.id ?? 0);
    await snapshot.#load();
    return snapshot;
  }

  stateOf(path: string): FileState | undefined {
    return this.#files.get(path)?.state;
  }

  /** False for a folder that is left out, and for what is in one. */
  covers(path: string): boolean {
    return this.stateOf(path)?.kind !== 'skipped' && (path.length <= this.project.length || this.covers(dirname(path)));
  }

  list(options: Omit<WalkOptions, 'opened'>): Promise<Entry[]> {
    return walk(this.project, { ...options, opened: this.#opened });
  }

  /** Stores the content of each changed file, but leaves the snapshot as it is. */
  async survey(entries: Entry[], autoRun: AutoRunFiles): Promise<Survey> {
    const survey = await this.#compare(entries, autoRun);
    return this.#checkedAt === this.contents.losses ? survey : this.#compare(entries, autoRun);
  }

  async #compare(entries: Entry[], { isOutermost }: AutoRunFiles): Promise<Survey> {
    await this.#forgetLostStamps();
    const survey: Survey = { changes: [], updates: [], unprotected: [], autoRun: [] };
    const present = new Set<string>();
    /** The folders that were left out the last time. What is found in one now is not new. */
    const unseen = new Set<string>();
    const leftOut = new Set<string>();
    for (const [index, entry] of entries.entries()) {
      if (index % 256 === 0) await yieldIfDue();
      const { path, isInBigFolder } = entry;
      const known = this.#files.get(path);
      const isUnseen = unseen.size > 0 && unseen.has(dirname(path));
      if (entry.children.length > 0 && (isUnseen || known?.state.kind === 'skipped')) unseen.add(path);
      if (entry.skipped) leftOut.add(path);
      const isAutoRun = isOutermost(path);
      if (isAutoRun) survey.autoRun.push(entry);
      if (isInBigFolder && !isAutoRun) continue;
      present.add(path);
      const file = this.#look(entry, known);
      if (isTooBig(file?.state)) survey.unprotected.push(path);
      if (file !== known) this.#note(survey, path, known, file, isUnseen && !known);
      if (file !== known) await yieldIfDue();
    }
    for (const [path, known] of this.#files) {
      if (present.has(path)) continue;
      // Its folder may have been left out only now, in the same command that changed it.
      const isLeftOut = this.#isBelow(path, leftOut);
      const after = isLeftOut ? capture(path, this.contents) : undefined;
      const isStillSkipped = known.state.kind === 'skipped' && after?.kind === 'folder';
      survey.updates.push([path, undefined]);
      if (!isStillSkipped && !isSameState(known.state, after) && !(isLeftOut && isOutOfReach(path)))
        survey.changes.push({ path, before: known.state, after });
      await yieldIfDue();
    }
    for (const { path } of linkedFromElsewhere(entries)) survey.unprotected.push(path);
    await yieldIfDue();
    return survey;
  }

  /** Call it in a transaction, once the contents are durable. */
  save(updates: Survey['updates']): void {
    for (const [path, file] of updates) {
      const name = path.slice(this.project.length);
      if (file) {
        const sql = 'INSERT OR REPLACE INTO snapshot_files VALUES (?, ?, ?, ?)';
        this.db.run(sql, this.id, name, file.stamp ?? null, JSON.stringify(file.state));
      } else this.db.run('DELETE FROM snapshot_files WHERE snapshot_id = ? AND name = ?', this.id, name);
    }
    this.db.afterCommit(() => {
      for (const [path, file] of updates) file ? this.#files.set(path, file) : this.#files.delete(path);
    });
  }

  /** Returns `known` itself if nothing needs to be stored. */
  #look({ path, stats, skipped }: Entry, known: KnownFile | undefined): KnownFile | undefined {
    const stamp = stats.isDirectory() ? undefined : settledStamp(stats);
    const lackedRoom = isTooBig(known?.state) && stats.size <= MAX_WHOLE_BYTES;
    if (stamp !== undefined && stamp === known?.stamp && !lackedRoom) return known;
    const state = skipped ?? capture(path, this.contents, stats);
    const isAsKnown = stamp === known?.stamp && JSON.stringify(state) === JSON.stringify(known?.state);
    return isAsKnown ? known : state && { state, stamp };
  }

  #note(
    survey: Survey,
    path: string,
    known: KnownFile | undefined,
    file: KnownFile | undefined,
    isUnseen: boolean,
  ): void {
    const [before, after] = [known?.state, file?.state];
    survey.updates.push([path, file]);
    // A folder that git has begun or ceased to ignore has not changed by that.
    const states = [before, after];
    const isSameFolder =
      states.some((state) => state?.kind === 'folder') &&
      states.some((state) => state?.kind === 'skipped' && state.why === 'rebuildable');
    if (!isUnseen && !isSameFolder && !isSameState(before, after)) survey.changes.push({ path, before, after });
  }

  #isBelow(path: string, folders: Set<string>): boolean {
    return path.length > this.project.length && (folders.has(dirname(path)) || this.#isBelow(dirname(path), folders));
  }

  /** After a backup is restored, or checkpoints.db is deleted or damaged, the content must be stored again. */
  async #forgetLostStamps(): Promise<void> {
    const { losses } = this.contents;
    if (this.#checkedAt === losses) return;
    for (const file of this.#files.values()) {
      const { state } = file;
      if (state.kind === 'file' && state.held && !this.contents.has(state.version)) file.stamp = undefined;
      await yieldIfDue();
    }
    this.#checkedAt = losses;
  }

  async #load(): Promise<void> {
    const sql =
      'SELECT name, stamp, state FROM snapshot_files WHERE snapshot_id = ? AND name >= ? ORDER BY name LIMIT ?';
    for (let from = ''; ; await yieldIfDue()) {
      const rows = this.db.all<{ name: string; stamp: string | null; state: string }>(sql, this.id, from, ROWS_AT_ONCE);
      for (const { name, stamp, state } of rows) {
        this.#files.set(this.project + name, { state: JSON.parse(state), stamp: stamp ?? undefined });
        from = name;
      }
      if (rows.length < ROWS_AT_ONCE) return;
    }
  }
}
