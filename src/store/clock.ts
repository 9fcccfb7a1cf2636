// Stores the last time that the gateway saw, to detect a large jump of the clock (a leap), even across a restart.
import type { Database } from './database.ts';

/** A shorter step forward is taken for sleep, or for a computer that was off. */
export const LEAP_MS = 7 * 24 * 3_600_000;

export function lastSeen(db: Database): number | undefined {
  return db.get<{ at: number }>('SELECT seen_at AS at FROM clock')?.at;
}

/** After a leap, the clock is not trusted for `LEAP_MS`. That gives a person time to correct it. */
export function noteTime(db: Database, now: number, leapt: boolean): void {
  db.run(
    `INSERT INTO clock (id, seen_at, doubted_until) VALUES (1, ?, ?) ON CONFLICT DO UPDATE
       SET seen_at = excluded.seen_at, doubted_until = max(excluded.doubted_until, min(doubted_until, ?))`,
    ...[now, leapt ? now + LEAP_MS : 0, now + LEAP_MS],
  );
}

/** Ask before deleting anything for its age: after a leap, everything looks old. */
export function isClockInDoubt(db: Database, now: number): boolean {
  return db.get('SELECT 1 FROM clock WHERE doubted_until > ? OR seen_at < ?', now, now - LEAP_MS) !== undefined;
}

/** Call it after the clock was set back, so that short waits do not last until it has caught up. */
export function shortenWaits(db: Database, now: number, cardMs: number): void {
  db.run(`UPDATE cards SET expires_at = min(expires_at, ?) WHERE state = 'open'`, Math.ceil(now + cardMs));
  db.run(`UPDATE turns SET retry_at = min(retry_at, ?) WHERE state != 'ended'`, now);
  db.run('UPDATE holds SET until = min(until, ?)', now);
  db.run(`UPDATE outbox SET due_at = min(due_at, ?) WHERE state = 'pending'`, now);
  db.run('UPDATE inbox SET received_at = min(received_at, ?) WHERE event IS NOT NULL', now);
}
