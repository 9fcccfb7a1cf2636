// One statement of the daily pruning, and the conditions that several of them share.

export interface Sweep {
  table: string;
  /** Takes the two ends of the batch, and the time before which a row is old. */
  sql: string;
  keptMs?: number;
  /** Fewer where a row can hold a file. */
  atOnce?: number;
}

export const BATCH = 'rowid > ? AND rowid <= ?';

/** How long a run is kept that its automation no longer lists. */
export const RUNS_KEPT_MS = 7 * 24 * 3_600_000;

/** The session `s` is old, and no turn or process that could still read it is running. */
export const AT_REST = `s.active_at < ?
  AND NOT EXISTS (SELECT 1 FROM turns WHERE state != 'ended' AND turns.session_id IN
    (s.id, s.parent_id, (SELECT parent_id FROM sessions p WHERE p.id = s.parent_id)))
  AND NOT EXISTS (SELECT 1 FROM jobs WHERE jobs.session_id = s.id AND outcome IS NULL)`;
/** The session `s` is an automation's run that nothing refers to. One that a person continued is a conversation, and stays. */
export const FORGOTTEN_RUN = `s.charter IS NOT NULL
  AND NOT EXISTS (SELECT 1 FROM turns WHERE turns.session_id = s.id AND state = 'ended' AND person IS NOT NULL)
  AND NOT EXISTS (SELECT 1 FROM chat_sessions WHERE chat_sessions.session_id = s.id)
  AND s.id NOT IN (SELECT session_id FROM automation_runs WHERE session_id IS NOT NULL)`;

/** Deletes the rows that pass `test`, whose one parameter is the time before which a row is old. */
export function deleting(table: string, test: string): Sweep {
  return { table, sql: `DELETE FROM ${table} WHERE ${BATCH} AND ${test}` };
}
