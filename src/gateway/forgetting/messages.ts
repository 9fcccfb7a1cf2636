// Erases a session's words from the outbox. Many of the gateway's own messages can quote a session and name none, such
// as a line of progress or a list of sessions. So the text of every such message goes, unless someone can still read it.
import type { Session } from '../../agent/sessions/session.ts';
import { failureKey } from '../../agent/turns/lifecycle.ts';
import { WEB } from '../../channels/list.ts';
import { chatOf } from '../../console/outbox-messages.ts';
import { clipped } from '../../i18n/format.ts';
import { plain } from '../../i18n/markdown.ts';
import { t } from '../../i18n/text.ts';
import { pack, unpack } from '../../outbox/address.ts';
import type { Outgoing } from '../../outbox/message.ts';
import { codesIn } from '../../store/codes.ts';
import { yieldIfDue } from '../../system/time-slicer.ts';
import type { Core } from '../core.ts';
import { batchesOf } from '../pruning/rows.ts';
import { BATCH } from '../pruning/sweep.ts';

const DELETED: Outgoing = { text: t('🗑 Deleted.', '🗑 已删除。'), tone: 'remark' };
/** A shorter title would be found in messages that have nothing to do with it. */
const MIN_TITLE_LENGTH = 6;

interface Row {
  id: number;
  address: string;
  key: string | null;
  sessionId: number | null;
  state: 'pending' | 'sent' | 'failed';
  content: string;
  isShown: number;
}

type Fate = 'keep' | 'blank' | 'replace' | 'delete';

/** What marks a message as the session's, besides its id. */
interface Traces {
  chats: Set<string>;
  failureKeys: Set<string>;
  cardKeys: Set<string>;
  /** What was copied to other apps while it was held. */
  forwarded: Set<string>;
  title: string;
}

function tracesOf({ db }: Pick<Core, 'db'>, { id }: Session): Traces {
  const column = (sql: string): Set<string> => new Set(db.all<{ value: string }>(sql, id).map(({ value }) => value));
  const turns = db.all<{ id: number; address: string; title: string }>(
    'SELECT id, address, title FROM turns WHERE root_session_id = ? ORDER BY id',
    id,
  );
  return {
    chats: new Set(turns.map(({ address }) => address)),
    failureKeys: new Set(turns.map(failureKey)),
    cardKeys: column(`SELECT 'card:' || id AS value FROM cards WHERE session_id = ?`),
    forwarded: column('SELECT content AS value FROM outbox WHERE offered AND session_id = ?'),
    // As `titleOf` shows it, inside JSON.
    title: JSON.stringify(plain(clipped(turns[0]?.title ?? '', 40))).slice(1, -1),
  };
}

function fateOf(row: Row, session: Session, traces: Traces): Fate {
  const { address, sessionId, state, content } = row;
  const key = row.key ?? '';
  const isOwn =
    sessionId === session.id ||
    traces.failureKeys.has(key) ||
    traces.cardKeys.has(key) ||
    traces.forwarded.has(content) ||
    codesIn(content.replaceAll('\\n', ' ')).includes(session.code);
  if (state === 'pending') {
    const isAside = traces.chats.has(address) && JSON.parse(content).tone !== undefined;
    if (!isOwn && !(sessionId === null && isAside)) return 'keep';
    // An edit still goes, so that a card loses its buttons.
    return row.isShown ? 'replace' : 'delete';
  }
  // The console shows its chats' messages and every chat's failures from these rows.
  if (unpack(address).channel === WEB || key.startsWith('setback:')) {
    const hasTitle = traces.title.length >= MIN_TITLE_LENGTH && content.includes(traces.title);
    return isOwn || hasTitle || address === pack(chatOf(session)) ? 'delete' : 'keep';
  }
  // A row that was sent stays, since it shows whether a chat has moved on from a card.
  return isOwn && state === 'failed' ? 'delete' : 'blank';
}

export async function eraseMessages({ db }: Pick<Core, 'db'>, session: Session): Promise<void> {
  const traces = tracesOf({ db }, session);
  const apply: Record<Fate, (id: number) => void> = {
    keep: () => {},
    blank: (id) =>
      db.run(
        `UPDATE outbox SET rest = NULL, content = json_remove(json_set(content, '$.text', ''),
           '$.preface', '$.buttons', '$.typed', '$.brief', '$.footnote') WHERE id = ?`,
        id,
      ),
    replace: (id) =>
      db.run(
        'UPDATE outbox SET content = ?, rest = NULL, revision = revision + 1 WHERE id = ?',
        JSON.stringify(DELETED),
        id,
      ),
    delete: (id) => db.run('DELETE FROM outbox WHERE id = ?', id),
  };
  const sql = `SELECT id, address, key, session_id AS sessionId, state, content, receipt IS NOT NULL AS isShown FROM outbox
    WHERE ${BATCH} AND (session_id = ? OR session_id IS NULL) AND content ->> 'text' != ''`;
  for (const batch of batchesOf(db, 'outbox')) {
    db.transaction(() => {
      for (const row of db.all<Row>(sql, ...batch, session.id)) apply[fateOf(row, session, traces)](row.id);
    });
    await yieldIfDue();
  }
}
