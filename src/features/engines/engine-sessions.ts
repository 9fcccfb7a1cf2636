// The table `engine_sessions`: what each engine has of a session.

import type { Session } from '../../agent/sessions/session.ts';
import { pack } from '../../outbox/address.ts';
import type { Database } from '../../store/database.ts';

export interface EngineSession {
  /** The engine's own id of it, once it has been told anything. */
  remoteId: string | null;
  /** The folder to which that id belongs. */
  cwd: string | null;
  /** It knows the history up to this entry. */
  toldEntry: number;
  /** Its total cost so far. Unknown for one that began at the desk, until it reports one. */
  usd: number | null;
  model: string | null;
  /** An owner has accepted that nothing is hidden from it. */
  mayReadAll: number;
}

const COLUMNS: Record<keyof EngineSession, string> = {
  remoteId: 'remote_id',
  cwd: 'cwd',
  toldEntry: 'told_entry',
  usd: 'usd',
  model: 'model',
  mayReadAll: 'may_read_all',
};
const SELECTED = Object.entries(COLUMNS)
  .map(([name, column]) => `${column} AS ${name}`)
  .join(', ');
const NEW: EngineSession = { remoteId: null, cwd: null, toldEntry: 0, usd: 0, model: null, mayReadAll: 0 };

export class EngineSessions {
  constructor(private readonly db: Database) {}

  get(sessionId: number, engine: string): EngineSession {
    const sql = `SELECT ${SELECTED} FROM engine_sessions WHERE session_id = ? AND engine = ?`;
    return this.db.get<EngineSession>(sql, sessionId, engine) ?? NEW;
  }

  set(sessionId: number, engine: string, changes: Partial<EngineSession>): void {
    const next = { ...this.get(sessionId, engine), ...changes };
    this.db.run(
      `INSERT OR REPLACE INTO engine_sessions (session_id, engine, ${Object.values(COLUMNS).join(', ')}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
      ...[sessionId, engine, next.remoteId, next.cwd, next.toldEntry, next.usd, next.model, next.mayReadAll],
    );
  }

  /** The model chosen in this session, or else in the chat's latest one, as a chat keeps its choices. */
  modelOf({ id, address }: Session, engine: string): string | undefined {
    const sql = `SELECT model FROM engine_sessions JOIN sessions ON sessions.id = session_id
      WHERE engine = ? AND model IS NOT NULL AND (session_id = ? OR (address = ? AND session_id < ? AND charter IS NULL))
      ORDER BY session_id DESC LIMIT 1`;
    return this.db.get<{ model: string }>(sql, engine, id, pack(address), id)?.model;
  }

  /** The session of ours that an engine's session belongs to. */
  sessionOf(engine: string, remoteId: string): number | undefined {
    const sql = 'SELECT session_id AS id FROM engine_sessions WHERE engine = ? AND remote_id = ?';
    return this.db.get<{ id: number }>(sql, engine, remoteId)?.id;
  }
}
