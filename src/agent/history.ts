// History only grows: models bind their reasoning, and the cache its hits, to everything before.
import type { Database } from '../store/database.ts';
import type { Message } from './models/contract.ts';

/** Named facts about a session, as sentences for the model. One given as a function is worked out once an epoch. */
export type Facts = Record<string, string | (() => string | undefined)>;

export interface Notes {
  /** On a reply: how many tokens the provider counted, the reply included. */
  measured?: number;
  /** On a user entry: where its blocks from the mailbox begin. */
  mailFrom?: number;
}

export type Entry = Message & Notes & { turnId: number };

interface Row {
  role: Message['role'];
  blocks: string;
  turnId: number;
  measured: number | null;
  mailFrom: number | null;
  earlier: number;
}

const COLUMNS =
  'role, blocks, turn_id AS turnId, measured, mail_from AS mailFrom, history.id <= epoch_entry AS earlier';

export class History {
  constructor(private readonly db: Database) {}

  append(
    turn: { id: number; sessionId: number },
    { role, blocks }: Message,
    { measured, mailFrom }: Notes = {},
  ): number {
    return this.db.run(
      'INSERT INTO history (session_id, turn_id, role, measured, mail_from, blocks, created_at) VALUES (?, ?, ?, ?, ?, ?, ?)',
      ...[turn.sessionId, turn.id, role, measured ?? null, mailFrom ?? null, JSON.stringify(blocks), Date.now()],
    ).id;
  }

  /** Begins an epoch whose requests start with this entry. All before it stays stored, and is no longer sent. */
  restartWith(turn: { id: number; sessionId: number }, summary: Message): void {
    this.beginEpoch(turn.sessionId);
    this.db.run(
      'UPDATE sessions SET context_entry = ?, compaction_asked = 0 WHERE id = ?',
      this.append(turn, summary),
      turn.sessionId,
    );
  }

  lastRole(sessionId: number): Message['role'] | undefined {
    const sql = 'SELECT role FROM history WHERE session_id = ? ORDER BY id DESC LIMIT 1';
    return this.db.get<Pick<Message, 'role'>>(sql, sessionId)?.role;
  }

  /** What the model is sent. Reasoning from earlier epochs is left out for good. */
  context(sessionId: number): Entry[] {
    return this.#entries('sessions.id = ? AND history.id >= context_entry', sessionId);
  }

  /** The entries of a turn that hold what was said to it, whether or not they are still sent. */
  mailOf(turn: { id: number; sessionId: number }): Entry[] {
    return this.#entries('sessions.id = ? AND turn_id = ? AND mail_from IS NOT NULL', turn.sessionId, turn.id);
  }

  /** Begins an epoch if the system prompt and tools, known by their hash, are not those of the current one. */
  enterEpoch(sessionId: number, hash: string): void {
    const { changes } = this.db.run(
      'UPDATE sessions SET epoch_hash = ? WHERE id = ? AND epoch_hash IS NOT ?',
      hash,
      sessionId,
      hash,
    );
    if (changes > 0) this.beginEpoch(sessionId);
  }

  beginEpoch(sessionId: number): void {
    this.db.run(
      `UPDATE sessions SET briefed = '{}',
         epoch_entry = coalesce((SELECT max(id) FROM history WHERE session_id = sessions.id), 0) WHERE id = ?`,
      sessionId,
    );
  }

  setCompactionAsked(sessionId: number, asked: boolean): void {
    this.db.run('UPDATE sessions SET compaction_asked = ? WHERE id = ?', Number(asked), sessionId);
  }

  isCompactionAsked(sessionId: number): boolean {
    return !!this.db.get('SELECT 1 FROM sessions WHERE id = ? AND compaction_asked', sessionId);
  }

  /** The facts that the model has not been told in this epoch. They count as told from now on. */
  untold(sessionId: number, facts: Facts): string[] {
    const row = this.db.get<{ briefed: string }>('SELECT briefed FROM sessions WHERE id = ?', sessionId);
    const told: Record<string, string> = JSON.parse(row?.briefed ?? '{}');
    const changed = Object.entries(facts).filter(([name, fact]) =>
      typeof fact === 'string' ? told[name] !== fact : !(name in told),
    );
    if (changed.length === 0) return [];
    for (const [name, fact] of changed) told[name] = typeof fact === 'string' ? fact : '';
    this.db.run('UPDATE sessions SET briefed = ? WHERE id = ?', JSON.stringify(told), sessionId);
    const news = changed.flatMap(([, fact]) => (typeof fact === 'string' ? fact : fact()) || []);
    return news;
  }

  #entries(where: string, ...parameters: number[]): Entry[] {
    return this.db
      .all<Row>(
        `SELECT ${COLUMNS} FROM sessions JOIN history ON sessions.id = session_id WHERE ${where} ORDER BY history.id`,
        ...parameters,
      )
      .map(({ role, blocks, turnId, measured, mailFrom, earlier }) => {
        const entry: Entry = {
          role,
          blocks: JSON.parse(blocks),
          turnId,
          measured: measured ?? undefined,
          mailFrom: mailFrom ?? undefined,
        };
        if (entry.role === 'user' || !earlier) return entry;
        return { ...entry, blocks: entry.blocks.filter(({ type }) => type !== 'reasoning') };
      });
  }
}
