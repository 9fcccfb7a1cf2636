// Each automation's runs: those that wait, the one in hand, and a short history.
import type { Database } from '../store/database.ts';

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
}

const KEPT = 20;
const SELECT = `SELECT id, state, at, late, body, session_id AS sessionId, usd, gist,
  (SELECT code FROM sessions WHERE sessions.id = session_id) AS sessionCode FROM automation_runs`;

export class Runs {
  constructor(private readonly db: Database) {}

  add(automationId: number, state: 'queued' | 'skipped', at: number, body?: string): void {
    this.db.run(
      'INSERT INTO automation_runs (automation_id, state, at, body) VALUES (?, ?, ?, ?)',
      ...[automationId, state, at, body ?? null],
    );
    this.db.run(
      `DELETE FROM automation_runs WHERE state NOT IN ('queued', 'running') AND id IN
         (SELECT id FROM automation_runs WHERE automation_id = ? ORDER BY id DESC LIMIT -1 OFFSET ?)`,
      automationId,
      KEPT,
    );
  }

  /** The oldest first. */
  queued(automationId: number): Run[] {
    return this.db.all(`${SELECT} WHERE automation_id = ? AND state = 'queued' ORDER BY id`, automationId);
  }

  running(automationId: number): Run | undefined {
    return this.db.get(`${SELECT} WHERE automation_id = ? AND state = 'running'`, automationId);
  }

  latest(automationId: number): Run[] {
    return this.db.all(`${SELECT} WHERE automation_id = ? ORDER BY id DESC LIMIT ?`, automationId, KEPT);
  }

  /** A run that needs no session is done as it begins. */
  begin(id: number, late: boolean, sessionId: number | undefined): void {
    this.db.run(
      'UPDATE automation_runs SET state = ?, late = ?, session_id = ?, body = NULL WHERE id = ?',
      ...[sessionId === undefined ? 'done' : 'running', Number(late), sessionId ?? null, id],
    );
  }

  remove(id: number): void {
    this.db.run('DELETE FROM automation_runs WHERE id = ?', id);
  }

  end(automationId: number, state: RunState, usd: number, gist: string): void {
    this.db.run(
      `UPDATE automation_runs SET state = ?, usd = ?, gist = ? WHERE automation_id = ? AND state = 'running'`,
      ...[state, usd, gist, automationId],
    );
  }
}
