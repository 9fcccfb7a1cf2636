// Personal memories, session notes and project entries. Every read names its scopes, so none reaches the wrong audience.
import type { Database } from '../../store/database.ts';
import { indexable, matchAny, matchAnyStart } from '../../store/full-text.ts';
import { SESSION_PREFIX, sessionScope } from './scope.ts';

export interface Memory {
  id: number;
  scope: string;
  kind: 'semantic' | 'procedural' | 'session' | 'project';
  /** Empty for a project entry. */
  title: string;
  content: string;
  savedAt: number;
}

const COLUMNS = 'id, scope, kind, title, content, saved_at AS savedAt';
const IN_SCOPES = 'scope IN (SELECT value FROM json_each(?))';
const HAS_TITLE = "kind <> 'project' AND scope = ? AND title = ?";
const NOT_EXPIRED = "(kind <> 'session' OR saved_at >= ?)";

export class Memories {
  constructor(private readonly db: Database) {}

  /** Within its scope, it replaces a memory of the same title, or a project entry of the same text. */
  save({ scope, kind, title, content }: Omit<Memory, 'id' | 'savedAt'>): void {
    const { db } = this;
    db.transaction(() => {
      if (kind === 'project') db.run('DELETE FROM memories WHERE scope = ? AND content = ?', scope, content);
      else db.run(`DELETE FROM memories WHERE ${HAS_TITLE}`, scope, title);
      const { id } = db.run(
        'INSERT INTO memories (scope, kind, title, content, saved_at) VALUES (?, ?, ?, ?, ?)',
        ...[scope, kind, title, content, Date.now()],
      );
      db.run('INSERT INTO memory_words (rowid, words) VALUES (?, ?)', id, indexable(`${title}\n${content}`));
    });
  }

  forget(id: number): void {
    this.db.run('DELETE FROM memories WHERE id = ?', id);
  }

  /** Erases a session's notes. Format 1 did not record whose a note is, so those are known by the call that saved them. */
  eraseNotesOf(sessionId: number): void {
    this.db.run(
      `DELETE FROM memories WHERE scope = ? OR (scope = ? AND content IN
         (SELECT trim(input ->> 'content') FROM calls WHERE session_id = ? AND tool = 'save_memory'))`,
      ...[sessionScope(sessionId), SESSION_PREFIX, sessionId],
    );
    // The index keeps the words of a deleted row until it is merged.
    this.db.run(`INSERT INTO memory_words (memory_words) VALUES ('optimize')`);
  }

  byId(scopes: string[], id: number): Memory | undefined {
    return this.db.get(`SELECT ${COLUMNS} FROM memories WHERE id = ? AND ${IN_SCOPES}`, id, JSON.stringify(scopes));
  }

  byTitle(scope: string, title: string): Memory | undefined {
    return this.db.get(`SELECT ${COLUMNS} FROM memories WHERE ${HAS_TITLE}`, scope, title);
  }

  /** Every scope that holds something. */
  scopes(): string[] {
    return this.db.all<Pick<Memory, 'scope'>>('SELECT DISTINCT scope FROM memories').map(({ scope }) => scope);
  }

  /** Newest first, from the id `from` down. */
  list(scopes: string[], limit: number, from = Number.MAX_SAFE_INTEGER): Memory[] {
    return this.db.all(
      `SELECT ${COLUMNS} FROM memories WHERE ${IN_SCOPES} AND id <= ? ORDER BY id DESC LIMIT ?`,
      ...[JSON.stringify(scopes), from, limit],
    );
  }

  /** Best match first. Session memories from before `expiredBefore` are left out. */
  search(scopes: string[], query: string, limit: number, expiredBefore = 0): Memory[] {
    return this.#matching(scopes, matchAny(query), limit, expiredBefore);
  }

  /** For a person, who may have typed only the start of a word. */
  searchAsTyped(scopes: string[], query: string, limit: number): Memory[] {
    return this.#matching(scopes, matchAnyStart(query), limit, 0);
  }

  #matching(scopes: string[], match: string | undefined, limit: number, expiredBefore: number): Memory[] {
    if (!match) return [];
    return this.db.all(
      `SELECT ${COLUMNS} FROM memory_words CROSS JOIN memories ON id = memory_words.rowid
       WHERE memory_words MATCH ? AND ${IN_SCOPES} AND ${NOT_EXPIRED} ORDER BY rank, id DESC LIMIT ?`,
      ...[match, JSON.stringify(scopes), expiredBefore, limit],
    );
  }

  /** Newest first. Session memories from before `expiredBefore` are left out. */
  recent(scope: string, limit: number, expiredBefore: number): Memory[] {
    return this.db.all(
      `SELECT ${COLUMNS} FROM memories WHERE scope = ? AND ${NOT_EXPIRED} ORDER BY id DESC LIMIT ?`,
      ...[scope, expiredBefore, limit],
    );
  }
}
