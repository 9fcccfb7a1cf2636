// Storage for /inbox: the things that are kept for the owner to read later.
import { literally, plain } from '../../i18n/markdown.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';
import type { Action } from '../../outbox/message.ts';
import type { Database } from '../../store/database.ts';

export interface ReadingListItem {
  id: number;
  title: string;
  text: string;
  fromGuest: number;
  unread: number;
  createdAt: number;
}

const COLUMNS = 'id, title, text, from_guest AS fromGuest, unread, created_at AS createdAt';

export class ReadingList {
  constructor(private readonly db: Database) {}

  add(title: string, text: string, fromGuest: boolean): ReadingListItem {
    const item = { title, text, fromGuest: Number(fromGuest), unread: 1, createdAt: Date.now() };
    const { id } = this.db.run(
      'INSERT INTO reading_list (title, text, from_guest, created_at) VALUES (?, ?, ?, ?)',
      title,
      text,
      item.fromGuest,
      item.createdAt,
    );
    return { id, ...item };
  }

  /** The unread first, and the newest first among those. */
  page(offset: number, limit: number): ReadingListItem[] {
    return this.db.all(
      `SELECT ${COLUMNS} FROM reading_list ORDER BY unread DESC, id DESC LIMIT ? OFFSET ?`,
      limit,
      offset,
    );
  }

  counts(): { all: number; unread: number } {
    const sql = 'SELECT count(*) AS "all", total(unread) AS unread FROM reading_list';
    return this.db.get(sql) ?? { all: 0, unread: 0 };
  }

  markRead(id: number): ReadingListItem | undefined {
    return this.db.get(`UPDATE reading_list SET unread = 0 WHERE id = ? RETURNING ${COLUMNS}`, id);
  }

  remove(id: number): boolean {
    return this.db.run('DELETE FROM reading_list WHERE id = ?', id).changes > 0;
  }

  /** Returns how many were deleted. */
  clear(which: 'read' | 'all'): number {
    return this.db.run('DELETE FROM reading_list WHERE ? OR NOT unread', Number(which === 'all')).changes;
  }
}

/** A guest's text is shown literally, so that it cannot look like a message from the gateway. */
export function itemText({ title, text, fromGuest }: ReadingListItem): Text {
  const heading = joined([verbatim(`📥 **${plain(title)}**`), fromGuest === 1 && t('From a guest', '来自访客')]);
  return joined([heading, verbatim(fromGuest ? literally(text) : text)], '\n\n');
}

export function deleteButton({ id }: ReadingListItem): Action {
  return { label: t('Delete', '删除'), command: `/inbox delete ${id}`, style: 'danger' };
}
