// Finds the sessions that hold every word of a query. It sees all sessions, so only an owner in private may ask.
import type { Mask } from '../../i18n/mask.ts';
import type { Database } from '../../store/database.ts';
import { splitIntoWords, terms } from '../../store/full-text.ts';
import { tildePath } from '../../system/paths.ts';
import { spokenText } from '../sessions/said.ts';
import type { Session } from '../sessions/session.ts';
import type { Sessions } from '../sessions/sessions.ts';
import { passageOf } from './passage.ts';
import { FILE_ITEMS, type IndexTable, SessionIndex } from './session-index.ts';

/** These bound the time of a search. */
const MAX_LOOKUPS = 300;
const MAX_INDEX_STEPS = 10;
/** How many sessions are taken from each index, which gives those that began last. Those used last are then shown. */
const CANDIDATES: [IndexTable, number][] = [
  ['session_words', 30],
  ['run_words', 3],
];
const ABOVE_ANY_ID = 2 ** 31 - 1;

export interface Match {
  session: Session;
  /** Masked. Absent if only a part of a word in the title matched. */
  passage?: { from: 'person' | 'assistant' | 'file'; text: string };
}

export interface SearchResult {
  /** Conversations before automations' runs, and then the latest first. */
  matches: Match[];
  /** Older sessions are still being indexed, so some may be missing. */
  isPartial: boolean;
}

export interface SearchOptions {
  limit: number;
  passageLength: number;
  /** A session to leave out. */
  except?: number;
}

interface Hit {
  id: number;
  item: number;
}

export class SessionSearch {
  readonly index: SessionIndex;

  constructor(
    private readonly db: Database,
    private readonly sessions: Sessions,
    private readonly mask: Mask,
  ) {
    this.index = new SessionIndex(db);
  }

  find(query: string, { limit, passageLength, except }: SearchOptions): SearchResult {
    const { sessions } = this;
    let isPartial = true;
    for (let step = 0; step < MAX_INDEX_STEPS && isPartial; step++) isPartial = this.index.step();

    const words = wordsOf(query);
    const items = new Map<number, number | undefined>();
    const add = (expressions: string[]): void => {
      for (const { id, item } of CANDIDATES.flatMap(([table, max]) => this.#sessionsWith(table, expressions, max)))
        if (id !== except && !items.has(id)) items.set(id, item);
    };
    if (words.length > 0) add([allOf(words)]);
    if (words.length > 1 && items.size < limit) add(words.map((word) => allOf([word])));
    // Chinese is typed without spaces, and may have been said in another order.
    const looser = items.size === 0 ? wordsOf(splitIntoWords(query)) : words;
    if (looser.join() !== words.join()) add([allOf(looser)]);
    for (const { id } of items.size < limit ? sessions.recent(query, limit) : [])
      if (id !== except && !items.has(id)) items.set(id, undefined);

    const matches = [...items.keys()]
      .map((id) => sessions.byId(id))
      .filter(({ title }) => title !== undefined)
      .sort((a, b) => Number(!!a.permissions) - Number(!!b.permissions) || b.activeAt - a.activeAt)
      .slice(0, limit)
      .map((session) => ({ session, passage: this.#passage(items.get(session.id), looser, passageLength) }));
    return { matches, isPartial };
  }

  /**
   * The sessions in which each expression matches some row. Each look-up skips straight to the next session that can
   * still have them all, so the cost does not grow with the number of messages.
   */
  #sessionsWith(table: IndexTable, expressions: string[], max: number): Hit[] {
    const sql = `SELECT rowid >> 32 AS id, rowid & 0xffffffff AS item FROM ${table}
      WHERE ${table} MATCH ? AND rowid <= ((? << 32) | 0xffffffff) ORDER BY rowid DESC LIMIT 1`;
    const found: Hit[] = [];
    let [id, agreed] = [ABOVE_ANY_ID, 0];
    for (let lookups = 0; lookups < MAX_LOOKUPS && found.length < max; lookups++) {
      const hit = this.db.get<Hit>(sql, expressions[lookups % expressions.length] ?? '', id);
      if (!hit) break;
      [id, agreed] = [hit.id, hit.id === id ? agreed + 1 : 1];
      if (agreed < expressions.length) continue;
      found.push(hit);
      [id, agreed] = [id - 1, 0];
    }
    return found;
  }

  #passage(item: number | undefined, words: string[], length: number): Match['passage'] {
    const { db, mask } = this;
    if (item === undefined) return undefined;
    if (item >= FILE_ITEMS) {
      const file = db.get<{ path: string }>('SELECT path FROM session_files WHERE id = ?', item - FILE_ITEMS);
      return file && { from: 'file', text: mask(tildePath(file.path)) };
    }
    const sql = 'SELECT role, mail_from AS messagesFrom, blocks FROM history WHERE id = ?';
    const entry = db.get<{ role: string; messagesFrom: number | null; blocks: string }>(sql, item);
    if (!entry) return undefined;
    const text = mask(spokenText({ ...entry, blocks: JSON.parse(entry.blocks) }));
    return { from: entry.role === 'user' ? 'person' : 'assistant', text: passageOf(text, words, length) };
  }
}

/** The index has each Chinese character as a word too, so none is looked up as a prefix. */
function wordsOf(query: string): string[] {
  return terms(query).map((term) => term.replace(/["*]/g, ''));
}

function allOf(words: string[]): string {
  return words.map((word) => `"${word}"`).join(' AND ');
}
