import { t } from '../../i18n/text.ts';
import type { Database } from '../../store/database.ts';
import type { Snapshot } from './disk.ts';
import { fileProblem } from './problems.ts';

/** The version of each file that a session last read or wrote. */
export class SeenFiles {
  constructor(private readonly db: Database) {}

  note(sessionId: number, path: string, version: string): void {
    this.db.run('INSERT OR REPLACE INTO seen_files VALUES (?, ?, ?)', sessionId, path, version);
  }

  /** Throws if a write would be based on an outdated view. A file never seen, or since deleted, passes. */
  requireCurrent(sessionId: number, path: string, now: Snapshot | undefined): void {
    const sql = 'SELECT version FROM seen_files WHERE session_id = ? AND path = ?';
    const seen = this.db.get<{ version: string }>(sql, sessionId, path);
    if (!seen || !now || seen.version === now.version) return;
    throw fileProblem(
      path,
      t('has changed since it was last read. Read it again, then retry.', '在上次读取后已被改动，请重新读取后再试。'),
    );
  }
}
