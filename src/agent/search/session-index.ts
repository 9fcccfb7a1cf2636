// The full-text index of what was said in each session, and of the names of its files. It follows the history from
// behind, so a reply never waits for it. Triggers take a row out when its entry or file is deleted.
import { basename } from 'node:path';
import type { Database } from '../../store/database.ts';
import { indexableWithCharacters } from '../../store/full-text.ts';
import { SLICE_MS } from '../../system/time-slicer.ts';
import { type Block, spokenText } from '../sessions/said.ts';
import { NOTHING_TO_REPORT } from '../turns/turn-policy.ts';

/** A step ends once it has read for so long, or has so much text to write. */
const READ_MS = SLICE_MS / 5;
const TEXT_AT_ONCE = 8000;
const FILES_AT_ONCE = 200;
const PAGES_AT_ONCE = 100;
const MAX_INDEXED_LENGTH = 100_000;

/** Automations' runs have an index of their own, because they are many, much alike, and soon pruned. */
export type IndexTable = 'session_words' | 'run_words';
const TABLE = `iif(charter IS NULL, 'session_words', 'run_words') AS "table"`;
/**
 * A row's id is its session's id and then 32 bits for the item, so a session's rows are neighbours. An item is a history
 * entry's id, or a file's id plus this. The triggers in migration 2 know that too.
 */
export const FILE_ITEMS = 2 ** 31;

const ENTRY = `SELECT history.id, session_id AS sessionId, turn_id AS turnId, role, mail_from AS messagesFrom, ${TABLE},
  iif(parent_id IS NULL AND (role = 'assistant' OR mail_from IS NOT NULL), blocks, '[]') AS blocks
  FROM history CROSS JOIN sessions ON sessions.id = session_id`;

interface EntryRow {
  id: number;
  sessionId: number;
  turnId: number;
  role: string;
  messagesFrom: number | null;
  table: IndexTable;
  blocks: string;
}

interface IndexRow {
  table: IndexTable;
  sessionId: number;
  item: number;
  text: string;
}

/** The entries from `oldest` to `newest` are indexed, and the files up to `file`. */
interface Progress {
  oldest: number;
  newest: number;
  file: number;
}

/** `CartTotal.ts` is found by "cart" too. */
function wordsOfFile(path: string): string {
  const name = basename(path);
  return `${name} ${name.replace(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{L})(?=\d)/gu, ' ')}`;
}

export class SessionIndex {
  constructor(private readonly db: Database) {}

  /** Indexes a little: first what is new, then the past, latest first. Returns whether anything may be left. */
  step(): boolean {
    const { db } = this;
    return db.transaction(() => {
      const before = db.get<Progress>('SELECT oldest, newest, file FROM session_index');
      if (!before) return false;
      const progress = { ...before };
      const rows: IndexRow[] = [];
      const hasMoreEntries = this.#readEntries(progress, rows);
      const hasMoreFiles = this.#readFiles(progress, rows);
      // FTS5 begins a new segment whenever an id is lower than the last.
      for (const { table, sessionId, item, text } of rows.sort(
        (a, b) => a.sessionId - b.sessionId || a.item - b.item,
      )) {
        const words = indexableWithCharacters(text.slice(0, MAX_INDEXED_LENGTH));
        db.run(`INSERT INTO ${table} (rowid, words) VALUES ((? << 32) | ?, ?)`, sessionId, item, words);
      }
      const { oldest, newest, file } = progress;
      if (oldest !== before.oldest || newest !== before.newest || file !== before.file)
        db.run('UPDATE session_index SET oldest = ?, newest = ?, file = ?', oldest, newest, file);
      return hasMoreEntries || hasMoreFiles;
    });
  }

  /**
   * Writes an index anew, in steps between which `pause` is awaited. That gives back the room of deleted rows. It also
   * removes their words from the keys of the index's pages, where FTS5's `secure-delete` leaves them.
   */
  async rewrite(table: IndexTable, pause: () => Promise<void>): Promise<void> {
    const { db } = this;
    const changes = (): number => db.get<{ count: number }>('SELECT total_changes() AS count')?.count ?? 0;
    const merge = (pages: number): boolean => {
      const before = changes();
      db.run(`INSERT INTO ${table} (${table}, rank) VALUES ('merge', ${pages})`);
      // The command itself counts as one change.
      return changes() - before > 1;
    };
    db.transaction(() => {
      // FTS5 leaves an index of one segment as it is, so this row makes a second.
      db.run(`INSERT INTO ${table} (rowid, words) VALUES (0, 'x')`);
      // A negative number begins a merge of all segments, and a positive one goes on with it.
      merge(-PAGES_AT_ONCE);
      db.run(`DELETE FROM ${table} WHERE rowid = 0`);
    });
    do await pause();
    while (merge(PAGES_AT_ONCE));
  }

  #readEntries(progress: Progress, rows: IndexRow[]): boolean {
    const { db } = this;
    const until = performance.now() + READ_MS;
    for (let length = 0; length < TEXT_AT_ONCE && performance.now() < until; ) {
      const fresh = db.get<EntryRow>(`${ENTRY} WHERE history.id > ? ORDER BY history.id LIMIT 1`, progress.newest);
      const entry =
        fresh ?? db.get<EntryRow>(`${ENTRY} WHERE history.id < ? ORDER BY history.id DESC LIMIT 1`, progress.oldest);
      if (!entry) return false;
      progress[fresh ? 'newest' : 'oldest'] = entry.id;
      const blocks: Block[] = JSON.parse(entry.blocks);
      const text = spokenText({ ...entry, blocks });
      length += text.length;
      if (text && text !== NOTHING_TO_REPORT)
        rows.push({ table: entry.table, sessionId: entry.sessionId, item: entry.id, text });
      if (!fresh && blocks.some(({ type }) => type === 'call')) this.#recoverFiles(entry);
    }
    return true;
  }

  /** For a session from before `session_files`, the calls are the only lasting record of what it wrote. */
  #recoverFiles({ id, sessionId, turnId }: EntryRow): void {
    this.db.run(
      `INSERT OR IGNORE INTO session_files (session_id, path) SELECT ?, atom FROM calls, json_tree(input)
       WHERE turn_id = ? AND entry_id = ? AND state = 'done' AND tool IN ('write_file', 'edit_file', 'edit_files')
         AND key = 'path' AND type = 'text'`,
      ...[sessionId, turnId, id],
    );
  }

  #readFiles(progress: Progress, rows: IndexRow[]): boolean {
    const files = this.db.all<{ id: number; table: IndexTable; sessionId: number; path: string }>(
      `SELECT session_files.id, ${TABLE}, session_id AS sessionId, path
       FROM session_files CROSS JOIN sessions ON sessions.id = session_id
       WHERE session_files.id > ? ORDER BY session_files.id LIMIT ?`,
      ...[progress.file, FILES_AT_ONCE],
    );
    for (const { id, table, sessionId, path } of files) {
      rows.push({ table, sessionId, item: FILE_ITEMS + id, text: wordsOfFile(path) });
      progress.file = id;
    }
    return files.length === FILES_AT_ONCE;
  }
}
