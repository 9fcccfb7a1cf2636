// A gateway resumes the unfinished work in its database. The work in a backup may have been finished since,
// so it is cancelled before a gateway starts on it.
import Sqlite from 'better-sqlite3';
import { notice } from '../../agent/blocks.ts';
import { UNSETTLED } from '../../agent/calls/call.ts';
import { skipDueAutomations } from '../../features/automations/restore.ts';
import { skipDueReminders } from '../../features/calendar/restore.ts';
import { clipped } from '../../i18n/format.ts';
import { lastSeen } from '../../store/clock.ts';
import { Database } from '../../store/database.ts';
import { wallClock } from '../../system/calendar.ts';

const OUTCOME_UNKNOWN =
  'The gateway was restored from a backup. This may or may not have run. Do not repeat it unless asked.';
const TASK_CANCELLED =
  'The gateway was restored from a backup, and the task in hand was called off. It may have been finished since. Do not take it up again unless asked.';

/** Skips a feature's work that fell due after the backup, and returns what the owner should be told of. */
type FeatureStep = (db: Database, now: number) => { at: number; zone: string; text: string }[];

const FEATURE_STEPS: FeatureStep[] = [skipDueAutomations, skipDueReminders];

/** The tables whose rows a Delete or Undo button names by id. */
const NAMED_BY_BUTTONS = ['memories', 'reading_list', 'turns'];
const MIN_ID_GAP = 1000;

function cancelWork(db: Database, now: number): void {
  db.run(`DELETE FROM mailbox WHERE state != 'quiet'`);
  db.run(
    `INSERT INTO mailbox (session_id, state, address, summary, blocks)
     SELECT session_id, 'quiet', address, '', ? FROM turns WHERE state != 'ended' AND session_id = root_session_id`,
    JSON.stringify([notice(TASK_CANCELLED)]),
  );
  db.run(`UPDATE turns SET state = 'ended', outcome = 'stopped' WHERE state != 'ended'`);
  db.run(
    `UPDATE calls SET state = 'unknown', result = ?, told = iif(told = 'never', 'result', told)
     WHERE state IN (SELECT value FROM json_each(?))`,
    JSON.stringify({ text: OUTCOME_UNKNOWN }),
    JSON.stringify(UNSETTLED),
  );
  db.run(`DELETE FROM cards WHERE state = 'queued'`);
  db.run(`UPDATE cards SET state = 'closed', closed_at = ?, decision = '{"kind":"void"}' WHERE state = 'open'`, now);
  db.run('UPDATE jobs SET outcome = ? WHERE outcome IS NULL', 'Its outcome was lost when a backup was restored.');
  db.run('UPDATE inbox SET event = NULL WHERE event IS NOT NULL');
  db.run(`DELETE FROM outbox WHERE state = 'pending'`);
  db.run('DELETE FROM owed_replies');
  db.run('DELETE FROM holds');
  db.run('DELETE FROM hook_runs');
  // At the start, a gateway would treat these as interrupted writes, and put the old content back.
  db.run('DELETE FROM file_writes');
  // Likewise, it would take all that changed since the backup for a task's work, or go on with an undo.
  db.run('DELETE FROM recordings');
  db.run('UPDATE checkpoints SET request = NULL');
}

/** Returns a line for the owner about each thing that a feature skipped. */
function skipDueWork(db: Database, now: number): string[] {
  return FEATURE_STEPS.flatMap((step) => step(db, now)).map(({ at, zone, text }) => {
    const { date, time } = wallClock(at, zone);
    return `${date} ${time}  ${clipped(text.replace(/[\s\p{Cc}]+/gu, ' '), 200)}`;
  });
}

/**
 * Buttons in the chats refer to rows that were made after the backup, perhaps on a machine that is gone. So new ids
 * start well after those. The gap grows with time, which also keeps two restores of one backup apart.
 */
function skipUsedIds(db: Database, now: number): void {
  const gap = MIN_ID_GAP + Math.max(0, Math.floor((now - (lastSeen(db) ?? now)) / 60_000));
  for (const table of NAMED_BY_BUTTONS) {
    const { changes } = db.run('UPDATE sqlite_sequence SET seq = CAST(seq + ? AS INTEGER) WHERE name = ?', gap, table);
    if (changes === 0) db.run('INSERT INTO sqlite_sequence VALUES (?, CAST(? AS INTEGER))', table, gap);
  }
}

/** Turns a copy of a backup into a database that a gateway can start on. `tasks` is how many it cancelled. */
export function settle(path: string): { tasks: number; skipped: string[] } {
  const db = new Database(path);
  try {
    return db.transaction(() => {
      const tasks = db.all(`SELECT 1 FROM turns WHERE state != 'ended' AND session_id = root_session_id`).length;
      db.run('DROP TABLE sqlar');
      cancelWork(db, Date.now());
      skipUsedIds(db, Date.now());
      return { tasks, skipped: skipDueWork(db, Date.now()) };
    });
  } finally {
    db.close();
  }
}

/**
 * A restore does not roll back the chat platforms. With the newer database's cursors and ids, a message that
 * it handled is not fetched and acted on again. With its counters, a button that is still in a chat
 * cannot name a row that is made later. Returns false if that database cannot be read.
 */
export function carryOverReceived(path: string, newer: string): boolean {
  const sqlite = new Sqlite(path);
  try {
    sqlite.prepare('ATTACH ? AS newer').run(newer);
    sqlite.exec(`
      BEGIN;
      INSERT OR IGNORE INTO inbox (channel, event_id, address, received_at)
        SELECT channel, event_id, address, received_at FROM newer.inbox;
      INSERT OR REPLACE INTO channel_state SELECT channel, key, value FROM newer.channel_state;
      DELETE FROM main.sqlite_sequence AS own WHERE seq < (SELECT seq FROM newer.sqlite_sequence WHERE name = own.name);
      INSERT INTO main.sqlite_sequence SELECT name, seq FROM newer.sqlite_sequence
        WHERE name NOT IN (SELECT name FROM main.sqlite_sequence);
      COMMIT`);
    return true;
  } catch {
    return false;
  } finally {
    sqlite.close();
  }
}
