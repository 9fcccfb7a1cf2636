// Deletes a session's rows. Its own row, its turns and its cards stay with no words: they hold its costs, and keep an
// old button's code from being used again.
import type { CardContent } from '../../approval/card.ts';
import { t } from '../../i18n/text.ts';
import type { Database } from '../../store/database.ts';
import { yieldIfDue } from '../../system/time-slicer.ts';
import { batchesOf } from '../pruning/rows.ts';
import { BATCH } from '../pruning/sweep.ts';

const ROWS_SCANNED_AT_ONCE = 2000;
/** A row can hold pictures, and has words to take out of the index. */
const ROWS_CHANGED_AT_ONCE = 10;
const IN_LIST = 'IN (SELECT value FROM json_each(?))';
const NO_CARD: CardContent = { title: t('Deleted', '已删除'), subject: '', form: { kind: 'approval' } };

/** Any other table with a `session_id` loses the session's rows, so a new table cannot be overlooked. */
const BLANKED: Record<string, string> = {
  turns: `title = '', answer = ''`,
  // Without `closed_at` it is not in the audit.
  cards: `state = 'closed', content = '${JSON.stringify(NO_CARD)}', decision = '{"kind":"void"}', closed_at = NULL`,
  chat_sessions: 'session_id = NULL',
  outbox: 'session_id = NULL',
};

export async function eraseRows(db: Database, family: number[]): Promise<void> {
  const ids = JSON.stringify(family);
  const tables = db.all<{ name: string; hasNoRowid: number }>(
    `SELECT list.name, wr AS hasNoRowid FROM pragma_table_list list, pragma_table_info(list.name) info
     WHERE list.type = 'table' AND info.name = 'session_id'`,
  );
  for (const { name, hasNoRowid } of tables) {
    const change = BLANKED[name] ? `UPDATE ${name} SET ${BLANKED[name]}` : `DELETE FROM ${name}`;
    if (hasNoRowid) {
      db.run(`${change} WHERE session_id ${IN_LIST}`, ids);
      continue;
    }
    for (const batch of batchesOf(db, name, ROWS_SCANNED_AT_ONCE)) {
      const rows = db
        .all<{ id: number }>(`SELECT rowid AS id FROM ${name} WHERE ${BATCH} AND session_id ${IN_LIST}`, ...batch, ids)
        .map(({ id }) => id);
      do {
        const some = rows.splice(0, ROWS_CHANGED_AT_ONCE);
        if (some.length > 0) db.run(`${change} WHERE rowid ${IN_LIST}`, JSON.stringify(some));
        await yieldIfDue();
      } while (rows.length > 0);
    }
  }
  // A short message could be guessed from its digest.
  for (const batch of batchesOf(db, 'inbox', ROWS_SCANNED_AT_ONCE)) {
    const sql = `UPDATE inbox SET written = NULL, handed = NULL WHERE ${BATCH} AND handed ->> 'sessionId' ${IN_LIST}`;
    db.run(sql, ...batch, ids);
    await yieldIfDue();
  }
  db.run(
    `UPDATE sessions SET title = NULL, chosen = '{}', guest = NULL, briefed = '{}', agent = NULL, ways = '{}',
       charter = NULL WHERE id ${IN_LIST}`,
    ids,
  );
}
