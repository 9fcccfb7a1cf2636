// A look into a gateway's database that changes nothing in it.
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';

export function rowsOf({ home }, sql) {
  const db = new Sqlite(join(home, 'nodgate.db'), { readonly: true });
  try {
    return db.prepare(sql).all();
  } finally {
    db.close();
  }
}

export const integrityOf = (machine) => rowsOf(machine, 'PRAGMA integrity_check')[0].integrity_check;

/** The messages that the gateway knows to have been accepted. */
export const receiptsOf = (machine) =>
  rowsOf(
    machine,
    `SELECT address ->> 1 AS chat, receipt ->> 'messageId' AS messageId FROM outbox WHERE receipt NOT NULL`,
  );

/** Whether a batch of writes has been begun and not recorded as finished. */
export const hasOpenBatch = (machine) => rowsOf(machine, 'SELECT 1 FROM file_writes').length > 0;

/** How many sends to a channel are under way or next in line, and so neither held nor due only later. */
export const sendsDue = (machine, channel) =>
  rowsOf(
    machine,
    `SELECT count(*) AS n FROM outbox WHERE state = 'pending' AND address ->> 0 = '${channel}'
      AND due_at <= ${Date.now()} AND address NOT IN (SELECT address FROM holds)`,
  )[0].n;

/** How many events, letters, turns and sends the gateway has yet to finish with. */
export const workLeft = (machine) =>
  rowsOf(
    machine,
    `SELECT (SELECT count(*) FROM inbox WHERE event IS NOT NULL) + (SELECT count(*) FROM mailbox WHERE state = 'waking')
      + (SELECT count(*) FROM turns WHERE state != 'ended') + (SELECT count(*) FROM outbox WHERE state = 'pending') AS n`,
  )[0].n;

export const callStates = (machine) => rowsOf(machine, 'SELECT state FROM calls ORDER BY id').map(({ state }) => state);
