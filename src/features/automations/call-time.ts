import type { Database } from '../../store/database.ts';

/** When the model made a call. It is the same each time that the call is planned, also after a restart. */
export function callTime(db: Database, callId: number): number {
  const sql = 'SELECT created_at AS at FROM history WHERE id = (SELECT entry_id FROM calls WHERE id = ?)';
  return db.get<{ at: number }>(sql, callId)?.at ?? Date.now();
}
