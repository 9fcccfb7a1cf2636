// History only grows: models bind their reasoning, and the cache its hits, to everything before.
import type { Database } from '../store/database.ts';
import type { Message } from './models/contract.ts';

/** Named facts about a session, as sentences for the model. */
export type Facts = Record<string, string>;

export class History {
  constructor(private readonly db: Database) {}

  append(sessionId: number, { role, blocks }: Message): number {
    return this.db.run(
      'INSERT INTO history (session_id, role, blocks, created_at) VALUES (?, ?, ?, ?)',
      sessionId,
      role,
      JSON.stringify(blocks),
      Date.now(),
    ).id;
  }

  lastRole(sessionId: number): Message['role'] | undefined {
    return this.db.get<Pick<Message, 'role'>>(
      'SELECT role FROM history WHERE session_id = ? ORDER BY id DESC LIMIT 1',
      sessionId,
    )?.role;
  }

  /** What the model is sent. Reasoning from earlier epochs is left out for good. */
  messages(sessionId: number): Message[] {
    return this.db
      .all<{ role: Message['role']; blocks: string; earlier: number }>(
        `SELECT role, blocks, history.id <= epoch_entry AS earlier
         FROM history JOIN sessions ON sessions.id = session_id WHERE session_id = ? ORDER BY history.id`,
        sessionId,
      )
      .map(({ role, blocks, earlier }) => {
        const message: Message = { role, blocks: JSON.parse(blocks) };
        if (message.role === 'user' || !earlier) return message;
        return { ...message, blocks: message.blocks.filter(({ type }) => type !== 'reasoning') };
      });
  }

  /** Begins an epoch if the system prompt and tools, known by their hash, are not those of the current one. */
  enterEpoch(sessionId: number, hash: string): void {
    if (!this.db.get('SELECT 1 FROM sessions WHERE id = ? AND epoch_hash = ?', sessionId, hash))
      this.beginEpoch(sessionId, hash);
  }

  beginEpoch(sessionId: number, hash: string): void {
    this.db.run(
      `UPDATE sessions SET epoch_hash = ?, briefed = '{}',
         epoch_entry = coalesce((SELECT max(id) FROM history WHERE session_id = sessions.id), 0) WHERE id = ?`,
      hash,
      sessionId,
    );
  }

  /** The facts that the model has not been told in this epoch. They count as told from now on. */
  untold(sessionId: number, facts: Facts): string[] {
    const row = this.db.get<{ briefed: string }>('SELECT briefed FROM sessions WHERE id = ?', sessionId);
    const told: Facts = JSON.parse(row?.briefed ?? '{}');
    const news = Object.entries(facts).flatMap(([name, fact]) => (told[name] === fact ? [] : [fact]));
    if (news.length > 0) {
      this.db.run('UPDATE sessions SET briefed = ? WHERE id = ?', JSON.stringify({ ...told, ...facts }), sessionId);
    }
    return news;
  }
}
