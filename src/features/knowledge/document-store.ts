// The documents and their search index. A search sees one complete version of a file, or none.
import { parse, sep } from 'node:path';
import type { Database } from '../../store/database.ts';
import { indexable, terms } from '../../store/full-text.ts';
import { stampOf } from './files.ts';
import { atOrBelow, Folders } from './folders.ts';
import type { Passage } from './passages.ts';

export interface Document {
  id: number;
  path: string;
  source: string;
  stamp: string;
}

export interface Hit extends Passage {
  document: Document;
}

const COLUMNS = 'id, path, source, stamp';
const IS_LIVE = `state IN ('ready', 'stale')`;
const ERASE_BATCH_SIZE = 200;
/** Passages are ranked before their documents are looked up, so this leaves room for documents that are not ready. */
const MAX_CANDIDATES = 100;
/** A word is common if it is in a fifth of all passages, and in at least this many. */
const MIN_COMMON_COUNT = 500;
const MAX_COMMON_TERMS = 3;

export class DocumentStore {
  readonly folders: Folders;

  constructor(private readonly db: Database) {
    this.folders = new Folders(db);
  }

  isEmpty(): boolean {
    return !this.db.get(
      `SELECT 1 FROM knowledge_documents WHERE ${IS_LIVE} UNION ALL SELECT 1 FROM knowledge_folders LIMIT 1`,
    );
  }

  /** How many passages there are, leaving out those of one file if it is given. */
  passageCount(except = ''): number {
    const sql = `SELECT total(passages) AS count FROM knowledge_documents WHERE ${IS_LIVE} AND path != ?`;
    return this.db.get<{ count: number }>(sql, except)?.count ?? 0;
  }

  /** What was added, latest first. */
  sources(): { source: string; documents: number; unreadable: number }[] {
    const empty = this.folders.all().filter(({ path }) => this.#below(path).length === 0);
    const filled = this.db.all<{ source: string; documents: number; unreadable: number }>(
      `SELECT source, count(*) AS documents, sum(passages = 0 AND stamp != '') AS unreadable FROM knowledge_documents
       WHERE ${IS_LIVE} GROUP BY source ORDER BY max(id) DESC`,
    );
    return [...filled, ...empty.map(({ path }) => ({ source: path, documents: 0, unreadable: 0 }))];
  }

  /** The documents and added folders whose path ends in this name. */
  named(name: string): string[] {
    const sql = `SELECT path FROM (SELECT path FROM knowledge_documents WHERE ${IS_LIVE}
      UNION SELECT source FROM knowledge_documents WHERE ${IS_LIVE}
      UNION SELECT path FROM knowledge_folders) WHERE substr(path, -length(?)) = ?`;
    return this.db.all<{ path: string }>(sql, sep + name, sep + name).map(({ path }) => path);
  }

  isCurrent(path: string, stamp: string): boolean {
    const sql = `SELECT 1 FROM knowledge_documents WHERE path = ? AND stamp = ? AND +state = 'ready' AND passages > 0`;
    return !!this.db.get(sql, path, stamp);
  }

  readyAfter(id: number, limit: number): Document[] {
    const sql = `SELECT ${COLUMNS} FROM knowledge_documents WHERE state = 'ready' AND id > ? ORDER BY id LIMIT ?`;
    return this.db.all(sql, id, limit);
  }

  first(state: 'stale' | 'gone'): Document | undefined {
    return this.db.get(`SELECT ${COLUMNS} FROM knowledge_documents WHERE state = ? LIMIT 1`, state);
  }

  mark(id: number, state: 'stale' | 'gone'): void {
    this.db.run(`UPDATE knowledge_documents SET state = ? WHERE id = ? AND state != 'gone'`, state, id);
  }

  /** Returns how many documents there were at or below this path. Drafts are dropped too. */
  remove(path: string): number {
    const [condition, ...parameters] = atOrBelow(path);
    const sql = `UPDATE knowledge_documents SET state = 'gone' WHERE ${condition} AND`;
    return this.db.transaction(() => {
      this.folders.remove(
        path,
        this.#below(path).map((document) => document.path),
      );
      this.db.run(`${sql} state = 'draft'`, ...parameters);
      return this.db.run(`${sql} ${IS_LIVE}`, ...parameters).changes;
    });
  }

  /** Given the files now in an added folder, marks its new, changed and vanished ones as stale, so that they are read. */
  syncFolder(root: string, files: string[]): void {
    this.db.transaction(() => {
      // It may have been removed while it was being listed.
      const folder = this.folders.all().find(({ path }) => path === root);
      if (!folder) return;
      const documents = this.#below(root);
      this.markChanged(documents);
      const known = new Set(documents.map(({ path }) => path));
      for (const path of this.folders.filterNew(
        folder,
        files.filter((each) => !known.has(each)),
      )) {
        this.mark(this.createDraft({ path, source: root, stamp: '' }).id, 'stale');
      }
    });
  }

  markChanged(documents: Document[]): void {
    for (const { id, path, stamp } of documents) if (stampOf(path) !== stamp) this.mark(id, 'stale');
  }

  createDraft(file: Omit<Document, 'id'>): Document {
    const sql = `INSERT INTO knowledge_documents (path, source, stamp, state) VALUES (?, ?, ?, 'draft')`;
    return { ...file, id: this.db.run(sql, file.path, file.source, file.stamp).id };
  }

  dropDrafts(): void {
    this.db.run(`UPDATE knowledge_documents SET state = 'gone' WHERE state = 'draft'`);
  }

  append({ id, path }: Document, passages: Passage[]): void {
    this.db.transaction(() => {
      for (const { place, text } of passages) {
        const sql = 'INSERT INTO knowledge_passages (document_id, place, text) VALUES (?, ?, ?)';
        const row = this.db.run(sql, id, JSON.stringify(place), text);
        const words = [parse(path).name, place.heading ?? place.sheet, text].join('\n');
        this.db.run('INSERT INTO knowledge_index (rowid, words) VALUES (?, ?)', row.id, indexable(words));
      }
      this.db.run('UPDATE knowledge_documents SET passages = passages + ? WHERE id = ?', passages.length, id);
    });
  }

  /** Replaces the file's earlier version with a draft, unless the file was removed meanwhile. */
  publish({ id, path }: Document): void {
    this.db.transaction(() => {
      this.db.run(`UPDATE knowledge_documents SET state = 'gone' WHERE path = ? AND id != ?`, path, id);
      this.db.run(`UPDATE knowledge_documents SET state = 'ready' WHERE id = ? AND state = 'draft'`, id);
    });
  }

  /** Replaces a stale version with one that has no passages, which stays until the file changes again. */
  markUnreadable({ id, path, source }: Document, stamp: string): void {
    this.db.transaction(() => {
      const sql = `UPDATE knowledge_documents SET state = 'gone' WHERE id = ? AND state = 'stale'`;
      if (this.db.run(sql, id).changes > 0) this.publish(this.createDraft({ path, source, stamp }));
    });
  }

  /** Erases one batch of a removed document's passages. The last batch also erases its row. */
  eraseBatch(id: number): void {
    this.db.transaction(() => {
      const sql = 'SELECT id FROM knowledge_passages WHERE document_id = ? LIMIT ?';
      const passages = this.db.all<{ id: number }>(sql, id, ERASE_BATCH_SIZE);
      for (const passage of passages) {
        this.db.run('DELETE FROM knowledge_index WHERE rowid = ?', passage.id);
        this.db.run('DELETE FROM knowledge_passages WHERE id = ?', passage.id);
      }
      if (passages.length < ERASE_BATCH_SIZE) this.db.run('DELETE FROM knowledge_documents WHERE id = ?', id);
    });
  }

  /** The best passages first, from the files that `mayShow` allows. */
  search(query: string, limit: number, mayShow: (path: string) => boolean): Hit[] {
    const match = this.#selectiveTerms(terms(query)).join(' OR ');
    if (!match) return [];
    const rows = this.db.all<Document & { place: string; text: string }>(
      `SELECT documents.id, path, source, stamp, place, text
       FROM (SELECT rowid, bm25(knowledge_index) AS score FROM knowledge_index(?) ORDER BY score LIMIT ?) AS found
       CROSS JOIN knowledge_passages AS passages ON passages.id = found.rowid
       CROSS JOIN knowledge_documents AS documents ON documents.id = document_id
       WHERE state = 'ready' ORDER BY score`,
      match,
      MAX_CANDIDATES,
    );
    const hits: Hit[] = [];
    for (const { place, text, ...document } of rows) {
      if (hits.length === limit) break;
      if (mayShow(document.path)) hits.push({ document, place: JSON.parse(place), text });
    }
    return hits;
  }

  #below(path: string): Document[] {
    const [condition, ...parameters] = atOrBelow(path);
    return this.db.all(`SELECT ${COLUMNS} FROM knowledge_documents WHERE ${condition} AND ${IS_LIVE}`, ...parameters);
  }

  /** Drops common words such as "the". They barely change the order, but nearly every passage would be ranked. */
  #selectiveTerms(all: string[]): string[] {
    const common = Math.max(MIN_COMMON_COUNT, Math.ceil(this.passageCount() / 5));
    const sql = 'SELECT count(*) AS count FROM (SELECT 1 FROM knowledge_index(?) LIMIT ?)';
    const present = all
      .map((term) => ({ term, count: this.db.get<{ count: number }>(sql, term, common)?.count ?? 0 }))
      .filter(({ count }) => count > 0);
    const rare = present.filter(({ count }) => count < common);
    return (rare.length > 0 ? rare : present.slice(0, MAX_COMMON_TERMS)).map(({ term }) => term);
  }
}
