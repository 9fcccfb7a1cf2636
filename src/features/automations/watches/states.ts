// What each watch has found: one row, which is replaced.
import type { Database } from '../../../store/database.ts';
import type { WatchState } from './next-state.ts';

export class WatchStates {
  constructor(private readonly db: Database) {}

  of(automationId: number): { state: WatchState; lookedAt: number } | undefined {
    const sql = 'SELECT state, looked_at AS lookedAt FROM watch_states WHERE automation_id = ?';
    const row = this.db.get<{ state: string; lookedAt: number }>(sql, automationId);
    return row && { ...row, state: JSON.parse(row.state) };
  }

  /** The content that the owner last heard of. */
  contentOf(automationId: number): string {
    const sql = 'SELECT content FROM watch_states WHERE automation_id = ?';
    return this.db.get<{ content: string | null }>(sql, automationId)?.content ?? '';
  }

  /** Without `content`, the stored one stays. */
  save(automationId: number, state: WatchState, lookedAt: number, content?: string): void {
    this.db.run(
      `INSERT INTO watch_states (automation_id, state, looked_at, content) VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE
         SET state = excluded.state, looked_at = excluded.looked_at, content = coalesce(excluded.content, content)`,
      ...[automationId, JSON.stringify(state), lookedAt, content ?? null],
    );
  }

  remove(automationId: number): void {
    this.db.run('DELETE FROM watch_states WHERE automation_id = ?', automationId);
  }
}
