// Each task's checkpoint: the changes that it made, in order, and what it did that cannot be taken back.
import type { Address } from '../channels/contract.ts';
import type { Database } from '../store/database.ts';
import { type Change, isSameState } from './state.ts';

/**
 * What made a change: a file `tool`, a command in the `sandbox`, or any other `command`. It is `unsure` if it came
 * while only a background process ran, or several tasks' commands, so that it may be someone else's.
 */
export type Source = 'tool' | 'sandbox' | 'command' | 'unsure';

export interface RecordedChange extends Change {
  source: Source;
  added: number;
  removed: number;
}

/** What a call did that no checkpoint holds. `outside` is whatever it did beyond the recorded files. */
export interface Lasting {
  kind: 'commit' | 'push' | 'git' | 'network' | 'tool' | 'outside' | 'unrecorded';
  /** The command line, or the tool's name. */
  by: string;
}

export interface UndoRequest {
  direction: 'undo' | 'redo';
  /** It covers the unsure changes too. */
  all: boolean;
  /** Where the result is reported. */
  address: Address;
}

export interface Task {
  turnId: number;
  sessionId: number;
}

export interface Checkpoint extends Task {
  /** Set while it is undone: whether only its `sure` changes were taken back, or `all`. */
  undone: 'sure' | 'all' | undefined;
  /** Why the last undo or redo left some files as they were: they had to be `kept`, or a write `failed`. */
  leftover: 'kept' | 'failed' | undefined;
  lasting: Lasting[];
  request: UndoRequest | undefined;
}

interface CheckpointRow extends Task {
  undone: 'sure' | 'all' | null;
  leftover: 'kept' | 'failed' | null;
  lasting: string;
  request: string | null;
}

interface ChangeRow extends Omit<RecordedChange, 'before' | 'after'> {
  id: number;
  before: string | null;
  after: string | null;
}

const MAX_LATEST = 100;
const MAX_LASTING = 50;

function stored(state: Change['before']): string | null {
  return state ? JSON.stringify(state) : null;
}

export class ChangeLog {
  constructor(private readonly db: Database) {}

  find(turnId: number): Checkpoint | undefined {
    return this.#checkpoints('turn_id = ?', turnId)[0];
  }

  /** Latest first. */
  ofSession(sessionId: number): Checkpoint[] {
    return this.#checkpoints('session_id = ? ORDER BY turn_id DESC', sessionId);
  }

  /** Of any session, latest first. */
  latest(): Checkpoint[] {
    return this.#checkpoints('TRUE ORDER BY turn_id DESC LIMIT ?', MAX_LATEST);
  }

  withRequests(): Checkpoint[] {
    return this.#checkpoints('request IS NOT NULL');
  }

  /** In the order in which they were made. */
  changesOf(turnId: number): RecordedChange[] {
    return this.#changes('turn_id = ? ORDER BY id', turnId);
  }

  /** Differs whenever `changesOf` would. */
  stampOf(turnId: number): string {
    const sql = `SELECT concat(count(*), ' ', max(id), ' ', sum(added), ' ', sum(removed)) AS stamp FROM changes WHERE turn_id = ?`;
    return this.db.get<{ stamp: string }>(sql, turnId)?.stamp ?? '';
  }

  /** The task's last change to the path, if this one continues it. The two are then stored as one. */
  continuedBy(turnId: number, { path, before }: Change, source: Source): (RecordedChange & { id: number }) | undefined {
    const [last] = this.#changes('turn_id = ? AND path = ? ORDER BY id DESC LIMIT 1', turnId, path);
    const isAsSure = (last?.source === 'unsure') === (source === 'unsure');
    return last && isAsSure && isSameState(last.after, before) ? last : undefined;
  }

  /** Whether the file has only grown while the task's background process ran, as a log does. */
  isLogOf(turnId: number, path: string): boolean {
    const [last] = this.#changes('turn_id = ? AND path = ? ORDER BY id DESC LIMIT 1', turnId, path);
    return last?.source === 'unsure' && last.added > 0 && last.removed === 0;
  }

  /** `replaces` is the id of the change that this one includes. */
  add(task: Task, change: RecordedChange, replaces: number | undefined): void {
    const { path, before, after, source, added, removed } = change;
    this.#open(task);
    if (replaces !== undefined) this.db.run('DELETE FROM changes WHERE id = ?', replaces);
    if (isSameState(before, after)) return;
    this.db.run(
      'INSERT INTO changes (turn_id, path, before, after, source, added, removed) VALUES (?, ?, ?, ?, ?, ?, ?)',
      ...[task.turnId, path, stored(before), stored(after), source, added, removed],
    );
    // Its task was undone while it was paused, and has gone on since.
    if (source !== 'unsure') this.db.run('UPDATE checkpoints SET undone = NULL WHERE turn_id = ?', task.turnId);
  }

  addLasting(task: Task, more: Lasting[]): void {
    if (more.length === 0) return;
    this.#open(task);
    const all = [...(this.find(task.turnId)?.lasting ?? []), ...more].map((each) => JSON.stringify(each));
    const kept = [...new Set(all)].slice(-MAX_LASTING);
    this.db.run('UPDATE checkpoints SET lasting = ? WHERE turn_id = ?', `[${kept.join()}]`, task.turnId);
  }

  begin(task: Task, request: UndoRequest): void {
    this.#open(task);
    this.db.run('UPDATE checkpoints SET request = ? WHERE turn_id = ?', JSON.stringify(request), task.turnId);
  }

  finish(turnId: number, { undone, leftover }: Pick<Checkpoint, 'undone' | 'leftover'>): void {
    const sql = 'UPDATE checkpoints SET request = NULL, undone = ?, leftover = ?, at = ? WHERE turn_id = ?';
    this.db.run(sql, undone ?? null, leftover ?? null, Date.now(), turnId);
  }

  /** The session's task that was undone most recently. */
  lastUndone(sessionId: number): Checkpoint | undefined {
    return this.#checkpoints('session_id = ? AND undone IS NOT NULL ORDER BY at DESC, turn_id LIMIT 1', sessionId)[0];
  }

  #open({ turnId, sessionId }: Task): void {
    const sql = 'INSERT OR IGNORE INTO checkpoints (turn_id, session_id, at) VALUES (?, ?, ?)';
    this.db.run(sql, turnId, sessionId, Date.now());
  }

  #checkpoints(where: string, ...parameters: number[]): Checkpoint[] {
    const sql = `SELECT turn_id AS turnId, session_id AS sessionId, undone, leftover, lasting, request FROM checkpoints WHERE ${where}`;
    return this.db.all<CheckpointRow>(sql, ...parameters).map((row) => ({
      ...row,
      undone: row.undone ?? undefined,
      leftover: row.leftover ?? undefined,
      lasting: JSON.parse(row.lasting),
      request: row.request ? JSON.parse(row.request) : undefined,
    }));
  }

  #changes(where: string, ...parameters: (number | string)[]): (RecordedChange & { id: number })[] {
    return this.db.all<ChangeRow>(`SELECT * FROM changes WHERE ${where}`, ...parameters).map((row) => ({
      ...row,
      before: row.before ? JSON.parse(row.before) : undefined,
      after: row.after ? JSON.parse(row.after) : undefined,
    }));
  }
}
