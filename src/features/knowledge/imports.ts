// An import is a row with a queue of files, so it goes on after a restart and is reported once.
import { basename, dirname, sep } from 'node:path';
import type { Address } from '../../channels/contract.ts';
import { code, plainText } from '../../i18n/markdown.ts';
import { both, joined, type Text, t } from '../../i18n/text.ts';
import { pack, unpack } from '../../outbox/address.ts';
import type { Outbox } from '../../outbox/outbox.ts';
import type { Database } from '../../store/database.ts';
import type { FolderEntry } from './files.ts';
import { atOrBelow } from './folders.ts';

export interface Import {
  id: number;
  address: string;
}

export interface ImportItem {
  id: number;
  importId: number;
  source: string;
  path: string;
}

/** An added file has a problem if only some of it was read. */
export interface Outcome {
  state: 'added' | 'failed';
  problem?: Text;
}

const MAX_PROBLEMS = 15;

export function documentCountText(count: number): Text {
  return t(count === 1 ? '1 document' : `${count} documents`, `${count} 份文档`);
}

export class Imports {
  constructor(
    private readonly db: Database,
    private readonly outbox: Outbox,
  ) {}

  /** Each path is the real path of a file or a folder. */
  add(address: Address, paths: string[]): void {
    const { id } = this.db.run('INSERT INTO knowledge_imports (address) VALUES (?)', pack(address));
    for (const path of paths) this.#enqueue(id, path, { path, state: 'waiting' });
  }

  current(): Import | undefined {
    return this.db.get('SELECT id, address FROM knowledge_imports ORDER BY id LIMIT 1');
  }

  next({ id }: Import): ImportItem | undefined {
    return this.db.get(
      `SELECT id, import_id AS importId, source, path FROM knowledge_queue
       WHERE import_id = ? AND state = 'waiting' ORDER BY id LIMIT 1`,
      id,
    );
  }

  /** Replaces a folder by what was found in it, unless it was cancelled meanwhile. */
  expand(folder: ImportItem, found: FolderEntry[]): void {
    this.db.transaction(() => {
      if (this.db.run('DELETE FROM knowledge_queue WHERE id = ?', folder.id).changes === 0) return;
      for (const each of found) this.#enqueue(folder.importId, folder.source, each);
    });
  }

  finishItem({ id }: ImportItem, { state, problem }: Outcome): void {
    const sql = 'UPDATE knowledge_queue SET state = ?, problem = ? WHERE id = ?';
    this.db.run(sql, state, problem ? JSON.stringify(problem) : null, id);
  }

  /** Returns whether an import held anything at or below this path. */
  cancel(path: string): boolean {
    const [condition, ...parameters] = atOrBelow(path);
    return this.db.run(`DELETE FROM knowledge_queue WHERE ${condition}`, ...parameters).changes > 0;
  }

  /** Whether an import has yet to finish with anything at or below this path. */
  isPending(path: string): boolean {
    const [condition, ...parameters] = atOrBelow(path);
    return !!this.db.get(`SELECT 1 FROM knowledge_queue WHERE state = 'waiting' AND ${condition}`, ...parameters);
  }

  showProgress(): void {
    const current = this.current();
    const item = current && this.next(current);
    if (!current || !item) return;
    const done = this.#count(current, 'added') + this.#count(current, 'failed');
    const where = `${done + 1}/${done + this.#count(current, 'waiting')} · ${code(basename(item.path))}`;
    const text = t(`📚 Reading ${where}`, `📚 正在读取 ${where}`);
    this.outbox.put(`knowledge:${current.id}`, unpack(current.address), { text, tone: 'progress' });
  }

  finish(done: Import): void {
    this.db.transaction(() => {
      this.outbox.retract(`knowledge:${done.id}`);
      this.outbox.send(unpack(done.address), { text: this.#report(done) });
      this.db.run('DELETE FROM knowledge_queue WHERE import_id = ?', done.id);
      this.db.run('DELETE FROM knowledge_imports WHERE id = ?', done.id);
    });
  }

  #report(done: Import): Text {
    const added = this.#count(done, 'added');
    const problems = this.db.all<{ source: string; problem: string; total: number }>(
      `SELECT source, problem, count(*) OVER () AS total FROM knowledge_queue WHERE import_id = ? AND problem IS NOT NULL
       ORDER BY state = 'skipped', state = 'added', id LIMIT ${MAX_PROBLEMS}`,
      done.id,
    );
    const [count, more] = [documentCountText(added), (problems[0]?.total ?? 0) - problems.length];
    return joined([
      added > 0
        ? t(`📚 Added ${count.en} to the knowledge base.`, `📚 已将 ${count.zh}加入知识库。`)
        : t('📚 No documents were added.', '📚 没有添加任何文档。'),
      ...problems.map(({ source, problem }) => problemLine(JSON.parse(problem), source)),
      more > 0 && t(`… and ${more} more left out, wholly or in part.`, `……另有 ${more} 个未导入或未完整导入。`),
    ]);
  }

  #count({ id }: Import, state: FolderEntry['state'] | 'added'): number {
    const sql = 'SELECT count(*) AS count FROM knowledge_queue WHERE import_id = ? AND state = ?';
    return this.db.get<{ count: number }>(sql, id, state)?.count ?? 0;
  }

  #enqueue(importId: number, source: string, { path, state, problem }: FolderEntry): void {
    const sql = 'INSERT INTO knowledge_queue (import_id, source, path, state, problem) VALUES (?, ?, ?, ?, ?)';
    this.db.run(sql, importId, source, path, state, problem ? JSON.stringify(problem) : null);
  }
}

/** A problem begins with its file's path. For a phone, that is shortened to start at the added file or folder. */
function problemLine(problem: Text, source: string): Text {
  return plainText(both((language) => `⚠️ ${problem[language].replace(dirname(source) + sep, '')}`));
}
