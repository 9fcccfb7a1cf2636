// Each automation's runs: the queued ones, the current one, and a short history.
import type { Text } from '../../i18n/text.ts';
import type { Database } from '../../store/database.ts';

/** A `skipped` run that has a session did begin, but could not reach its model in time. */
export type RunState = 'queued' | 'running' | 'done' | 'silent' | 'failed' | 'stopped' | 'skipped';

export interface Run {
  id: number;
  state: RunState;
  /** When it was due. */
  at: number;
  late: 0 | 1;
  body: string | null;
  sessionId: number | null;
  /** What `/switch` takes. */
  sessionCode: string | null;
  usd: number;
  /** The start of its answer, or of why it failed. */
  gist: string;
  /** Its reminder or answer is still in the outbox. */
  held: 0 | 1;
  /** Why the outbox gave up on that message. */
  undelivered?: Text;
}

export interface RunResult {
  at: number;
  state: Exclude<RunState, 'queued' | 'running'>;
  answer: string;
}

type RunRow = Omit<Run, 'undelivered'> & { undelivered: string | null };

const MAX_RUNS_KEPT = 20;
/** Takes the automation's id. */
const LAST_REPORT = `(SELECT max(id) FROM automation_runs
  WHERE automation_id = ? AND state = 'done' AND session_id IS NOT NULL)`;
const NEWEST_MESSAGE = '(SELECT max(id) FROM outbox)';
/** Whether an outbox row is a run's reminder, or its session's message to the automation's chat during the run. */
const IS_RUN_MESSAGE = `iif(automation_runs.session_id IS NULL, outbox.id = last_message,
    outbox.session_id = automation_runs.session_id AND (automation_runs.state = 'running' OR outbox.id <= last_message))
  AND receipt IS NULL AND content ->> 'tone' IS NOT 'remark'
  AND (outbox.address ->> 0, outbox.address ->> 1) =
    (SELECT address ->> 0, address ->> 1 FROM automations WHERE automations.id = automation_id)`;
const SELECT = `SELECT id, state, at, late, body, session_id AS sessionId, usd, gist, undelivered,
  EXISTS (SELECT 1 FROM outbox INDEXED BY outbox_pending WHERE outbox.state = 'pending' AND ${IS_RUN_MESSAGE}) AS held,
  (SELECT code FROM sessions WHERE sessions.id = session_id) AS sessionCode FROM automation_runs`;

export class Runs {
  constructor(private readonly db: Database) {}

  /** Returns its id. The last run that reported something is kept however old it is, since later runs are told of it. */
  add(automationId: number, state: 'queued' | 'skipped', at: number, body?: string): number {
    const { id } = this.db.run(
      'INSERT INTO automation_runs (automation_id, state, at, body) VALUES (?, ?, ?, ?)',
      ...[automationId, state, at, body ?? null],
    );
    this.db.run(
      `DELETE FROM automation_runs WHERE state NOT IN ('queued', 'running') AND id IS NOT ${LAST_REPORT} AND id IN
         (SELECT id FROM automation_runs WHERE automation_id = ? ORDER BY id DESC LIMIT -1 OFFSET ?)`,
      ...[automationId, automationId, MAX_RUNS_KEPT],
    );
    return id;
  }

  /** Call this right after a watch's alert was put in the outbox. */
  addAlert(automationId: number, gist: string): void {
    const id = this.add(automationId, 'queued', Date.now());
    this.db.run(
      `UPDATE automation_runs SET state = 'done', gist = ?, last_message = ${NEWEST_MESSAGE} WHERE id = ?`,
      ...[gist, id],
    );
  }

  /** The last run of the task that has ended, and before it the last that reported something, if that is another. */
  lastResults(automationId: number): RunResult[] {
    return this.db.all(
      `SELECT at, state, iif(state IN ('done', 'failed'), coalesce((SELECT answer FROM turns
           WHERE turns.session_id = runs.session_id AND turns.state = 'ended' ORDER BY id LIMIT 1), gist), '') AS answer
       FROM automation_runs AS runs WHERE id IN (${LAST_REPORT},
         (SELECT max(id) FROM automation_runs WHERE automation_id = ? AND state != 'running' AND session_id IS NOT NULL))
       ORDER BY id`,
      ...[automationId, automationId],
    );
  }

  /** The oldest first. */
  queued(automationId: number): Run[] {
    return this.#where(`automation_id = ? AND state = 'queued' ORDER BY id`, automationId);
  }

  running(automationId: number): Run | undefined {
    return this.#where(`automation_id = ? AND state = 'running'`, automationId)[0];
  }

  latest(automationId: number): Run[] {
    return this.#where(`automation_id = ? ORDER BY id DESC LIMIT ?`, automationId, MAX_RUNS_KEPT);
  }

  /** A reminder has no session, and is done at once. Call this right after the reminder was put in the outbox. */
  begin(id: number, late: boolean, sessionId: number | undefined): void {
    this.db.run(
      `UPDATE automation_runs SET state = ?, late = ?, session_id = ?, body = NULL, last_message = ${NEWEST_MESSAGE}
       WHERE id = ?`,
      ...[sessionId === undefined ? 'done' : 'running', Number(late), sessionId ?? null, id],
    );
  }

  remove(id: number): void {
    this.db.run('DELETE FROM automation_runs WHERE id = ?', id);
  }

  removeQueued(automationId: number): void {
    this.db.run(`DELETE FROM automation_runs WHERE automation_id = ? AND state = 'queued'`, automationId);
  }

  end(automationId: number, state: RunState, usd: number, gist: string): void {
    this.db.run(
      `UPDATE automation_runs SET state = ?, usd = ?, gist = ?, last_message = ${NEWEST_MESSAGE}
       WHERE automation_id = ? AND state = 'running'`,
      ...[state, usd, gist, automationId],
    );
  }

  /** The run stays in the history, with its state and cost. */
  eraseWordsOf(sessionId: number): void {
    // What it said may still wait to be told to its chat's session.
    this.db.run(
      `DELETE FROM mailbox WHERE state = 'quiet' AND summary IN (SELECT 'automation:' || code
         FROM automation_runs JOIN automations ON automations.id = automation_id WHERE automation_runs.session_id = ?)`,
      sessionId,
    );
    const sql = `UPDATE automation_runs SET gist = '', undelivered = NULL, session_id = NULL WHERE session_id = ?`;
    this.db.run(sql, sessionId);
  }

  /** Does nothing if the outbox row belongs to no run. */
  messageFailed(messageId: number, reason: Text): void {
    this.db.run(
      `UPDATE automation_runs SET undelivered = ?
       WHERE EXISTS (SELECT 1 FROM outbox WHERE outbox.id = ? AND ${IS_RUN_MESSAGE})`,
      ...[JSON.stringify(reason), messageId],
    );
  }

  #where(condition: string, ...parameters: number[]): Run[] {
    return this.db
      .all<RunRow>(`${SELECT} WHERE ${condition}`, ...parameters)
      .map((row) => ({ ...row, undelivered: row.undelivered ? JSON.parse(row.undelivered) : undefined }));
  }
}
