// What `nodgate restore` does to the calendar in a backup.
import type { Database } from '../../store/database.ts';
import { Series } from './series.ts';
import { Zones } from './zones.ts';

/** Skips the reminders that fell due after the backup, since they may have been sent. Returns one for each event. */
export function skipDueReminders(db: Database, now: number): { at: number; zone: string; text: string }[] {
  const due = 'SELECT ics, remind_at AS at, zone FROM calendar_events WHERE remind_at BETWEEN 1 AND ? ORDER BY at';
  const skipped = db
    .all<{ ics: string; at: number; zone: string }>(due, now)
    .map(({ ics, at, zone }) => ({ at, zone, text: Series.parse(ics, new Zones(zone)).main.text('summary') }));
  db.run('UPDATE calendar_events SET reminded_to = max(reminded_to, ?) WHERE remind_at IS NOT NULL', now);
  return skipped;
}
