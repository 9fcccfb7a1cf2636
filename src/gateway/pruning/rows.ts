// Each table is walked a few rows at a time, so a step costs the same however much there is and needs no index by age.
import type { Database } from '../../store/database.ts';
import { AT_REST, BATCH, deleting, FORGOTTEN_RUN, RUNS_KEPT_MS, type Sweep } from './sweep.ts';

const DAY_MS = 24 * 3_600_000;
export const KEPT_MS = 30 * DAY_MS;
/** Far longer than any platform holds on to an event that it might deliver again. */
const IDS_KEPT_MS = 90 * DAY_MS;

const CHILD = 's.parent_id IS NOT NULL AND s.agent IS NULL';
function ofSpent(table: string, kind: string): string {
  return `EXISTS (SELECT 1 FROM sessions s WHERE s.id = ${table}.session_id AND (${kind}) AND ${AT_REST})`;
}

/** Deletes the sessions `s` of one kind that are at rest, with their rows. */
function sweepsOf(kind: string): Sweep[] {
  return [
    { ...deleting('history', ofSpent('history', kind)), atOnce: 50 },
    deleting('engine_sessions', ofSpent('engine_sessions', kind)),
    deleting('outbox', `state != 'pending' AND ${ofSpent('outbox', kind)}`),
    // A call that had a card belongs to the audit, and keeps its turn and its session's row with it.
    deleting('calls', `card_id IS NULL AND ${ofSpent('calls', kind)}`),
    deleting(
      'turns',
      `${ofSpent('turns', kind)} AND NOT EXISTS (SELECT 1 FROM calls WHERE turn_id = turns.id)
       AND NOT EXISTS (SELECT 1 FROM checkpoints WHERE turn_id = turns.id)`,
    ),
    {
      table: 'sessions',
      sql: `DELETE FROM sessions AS s WHERE ${BATCH} AND (${kind}) AND ${AT_REST}
        AND NOT EXISTS (SELECT 1 FROM turns WHERE turns.session_id = s.id AND state = 'ended')
        AND NOT EXISTS (SELECT 1 FROM sessions c WHERE c.parent_id = s.id)
        AND s.id NOT IN (SELECT session_id FROM outbox INDEXED BY outbox_pending WHERE state = 'pending' AND session_id NOT NULL)
        AND (s.charter IS NULL OR s.id NOT IN (SELECT session_id FROM cards))`,
    },
  ];
}

const SWEEPS: Sweep[] = [
  { ...deleting('inbox', 'received_at < ? AND event IS NULL'), keptMs: IDS_KEPT_MS },
  deleting('strangers', 'told_at < ?'),
  deleting(
    'outbox',
    `state != 'pending' AND created_at < ?
     AND coalesce(key, '') NOT IN (SELECT 'card:' || id FROM cards WHERE state != 'closed')`,
  ),
  deleting('given_addresses', ofSpent('given_addresses', 'TRUE')),
  deleting('followed_links', ofSpent('followed_links', 'TRUE')),
  deleting('jobs', 'coalesce(ended_at, started_at) < ? AND outcome IS NOT NULL'),
  {
    table: 'sessions',
    // A team finds its members' sessions by agent. Without one, a child is never taken up again.
    sql: `UPDATE sessions AS s SET agent = NULL WHERE ${BATCH} AND s.parent_id IS NOT NULL AND s.agent IS NOT NULL AND ${AT_REST}
      AND s.agent NOT IN (SELECT value FROM sessions p, json_each(p.ways, '$.team') WHERE p.id = s.parent_id)`,
  },
  ...sweepsOf(CHILD),
  ...sweepsOf(FORGOTTEN_RUN).map((sweep) => ({ ...sweep, keptMs: RUNS_KEPT_MS })),
];

/** The ends of one batch after another, to the end of the table. */
export function* batchesOf(db: Database, table: string, atOnce = 200): Generator<[after: number, last: number]> {
  const sql = `SELECT max(n) AS last FROM (SELECT rowid AS n FROM ${table} WHERE rowid > ? ORDER BY rowid LIMIT ?)`;
  for (let after = 0; ; ) {
    const last = db.get<{ last: number | null }>(sql, after, atOnce)?.last;
    if (!last) return;
    yield [after, last];
    after = last;
  }
}

/**
 * `more` are the features' sweeps, which go first, while the sessions are still there. Returns how many rows it changed.
 * SQLite uses their pages again, so the file stops growing.
 */
export async function pruneRows(db: Database, more: Sweep[], now: number, pause: () => Promise<void>): Promise<number> {
  let changed = 0;
  for (const { table, sql, keptMs = KEPT_MS, atOnce } of [...more, ...SWEEPS]) {
    for (const batch of batchesOf(db, table, atOnce)) {
      changed += db.run(sql, ...batch, now - keptMs).changes;
      await pause();
    }
  }
  return changed;
}
