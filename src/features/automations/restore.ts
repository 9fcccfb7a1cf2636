// What `nodgate restore` does to the automations in a backup.
import type { Database } from '../../store/database.ts';
import { Automations } from './automations.ts';
import { nextTime } from './trigger.ts';

/**
 * Stops the unfinished runs, and skips what fell due after the backup, since it may have run already.
 * Returns the one-off jobs that it skipped. A repeating schedule goes on at its next time.
 */
export function skipDueAutomations(db: Database, now: number): { at: number; zone: string; text: string }[] {
  const automations = new Automations(db);
  const skipped = [];
  db.run(`UPDATE automation_runs SET state = 'stopped', body = NULL WHERE state IN ('queued', 'running')`);
  for (const { id, name, job, trigger, zone } of automations.due(now)) {
    if (trigger.kind === 'once') {
      automations.setState(id, 'finished');
      skipped.push({ at: trigger.at, zone, text: name === job.text ? name : `${name}: ${job.text}` });
    } else automations.setState(id, 'active', nextTime(trigger, zone, now));
  }
  return skipped;
}
