import type { Database } from '../../store/database.ts';
import type { CallContext } from '../../tools/contract.ts';

/** How many checks in a row a picture has not passed in the current turn. */
export class FailedChecks {
  constructor(private readonly db: Database) {}

  count({ turnId }: CallContext, path: string): number {
    const sql = 'SELECT failures FROM image_checks WHERE turn_id = ? AND path = ?';
    return this.db.get<{ failures: number }>(sql, turnId, path)?.failures ?? 0;
  }

  record({ sessionId, turnId }: CallContext, path: string, failures: number): void {
    this.db.run('DELETE FROM image_checks WHERE session_id = ? AND turn_id <> ?', sessionId, turnId);
    this.db.run(
      'INSERT OR REPLACE INTO image_checks (turn_id, path, session_id, failures) VALUES (?, ?, ?, ?)',
      turnId,
      path,
      sessionId,
      failures,
    );
  }
}
