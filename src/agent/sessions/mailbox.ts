// What waits to enter a session's history: people's messages, and the gateway's notices.
import type { Address } from '../../channels/contract.ts';
import { pack, unpack } from '../../outbox/address.ts';
import type { Person } from '../../outbox/chats.ts';
import type { Database } from '../../store/database.ts';
import type { UserBlock } from '../models/contract.ts';

/** A `waking` message starts a turn. A `quiet` one is sent with the next request. A `held` one waits for a card. */
type MessageState = 'waking' | 'quiet' | 'held';

export interface IncomingMessage {
  /** Where the answer goes. */
  address: Address;
  /** Absent on the gateway's own notices. */
  person?: Person;
  /** Its first words. */
  summary: string;
  blocks: UserBlock[];
}

export interface QueuedMessage extends Omit<IncomingMessage, 'blocks'> {
  id: number;
  sessionId: number;
  state: MessageState;
}

const COLUMNS = 'id, session_id AS sessionId, state, address, person, summary';

/** A guest's turn takes only their messages, and their messages join no other turn. Otherwise an owner's data could reach them. */
export function joinsTurn({ person }: Pick<QueuedMessage, 'person'>, turn: { person?: Person }): boolean {
  return !person || (person.owner ? turn.person?.owner !== false : person.id === turn.person?.id);
}

export class Mailbox {
  constructor(private readonly db: Database) {}

  post(sessionId: number, state: MessageState, { address, person, summary, blocks }: IncomingMessage): number {
    return this.db.run(
      'INSERT INTO mailbox (session_id, state, address, person, summary, blocks) VALUES (?, ?, ?, ?, ?, ?)',
      sessionId,
      state,
      pack(address),
      person ? JSON.stringify(person) : null,
      summary,
      JSON.stringify(blocks),
    ).id;
  }

  /** Posts a quiet notice, and keeps only the `count` latest that have its summary. */
  postLatest(sessionId: number, message: Omit<IncomingMessage, 'person'>, count: number): void {
    this.post(sessionId, 'quiet', message);
    this.db.run(
      `DELETE FROM mailbox WHERE id IN (SELECT id FROM mailbox
         WHERE session_id = ? AND state = 'quiet' AND person IS NULL AND summary = ? ORDER BY id DESC LIMIT -1 OFFSET ?)`,
      ...[sessionId, message.summary, count],
    );
  }

  /** In order, without what is held. */
  waiting(sessionId: number): QueuedMessage[] {
    return this.#messages(
      `SELECT ${COLUMNS} FROM mailbox WHERE session_id = ? AND state != 'held' ORDER BY id`,
      sessionId,
    );
  }

  /** Undefined once it has been taken. */
  byId(id: number): QueuedMessage | undefined {
    return this.#messages(`SELECT ${COLUMNS} FROM mailbox WHERE id = ?`, id)[0];
  }

  blocksOf(id: number): UserBlock[] {
    return JSON.parse(this.db.get<{ blocks: string }>('SELECT blocks FROM mailbox WHERE id = ?', id)?.blocks ?? '[]');
  }

  replace(id: number, { summary, blocks }: Pick<IncomingMessage, 'summary' | 'blocks'>): void {
    this.db.run('UPDATE mailbox SET summary = ?, blocks = ? WHERE id = ?', summary, JSON.stringify(blocks), id);
  }

  countFrom({ id }: Person): number {
    const sql = `SELECT count(*) AS count FROM mailbox WHERE state != 'quiet' AND person ->> 'id' = ?`;
    return this.db.get<{ count: number }>(sql, id)?.count ?? 0;
  }

  /** Removes it. Call this in the transaction that appends its blocks to the history. */
  take(id: number): UserBlock[] {
    const row = this.db.get<{ blocks: string }>('DELETE FROM mailbox WHERE id = ? RETURNING blocks', id);
    return JSON.parse(row?.blocks ?? '[]');
  }

  /** What would have joined this turn is kept for the next, but does not begin one. */
  makeQuiet(turn: { sessionId: number; person?: Person }): void {
    for (const message of this.waiting(turn.sessionId)) if (joinsTurn(message, turn)) this.mark(message.id, 'quiet');
  }

  clear(sessionId: number): void {
    this.db.run('DELETE FROM mailbox WHERE session_id = ?', sessionId);
  }

  mark(id: number, state: MessageState): QueuedMessage | undefined {
    return this.#messages(`UPDATE mailbox SET state = ? WHERE id = ? RETURNING ${COLUMNS}`, state, id)[0];
  }

  /** Moves what people in one chat have said to another session. */
  move(from: number, chat: Address, to: number): void {
    this.db.run(
      'UPDATE mailbox SET session_id = ? WHERE session_id = ? AND address = ? AND person IS NOT NULL',
      to,
      from,
      pack(chat),
    );
  }

  rewrite(sessionId: number, change: (blocks: UserBlock[]) => UserBlock[]): void {
    const sql = 'SELECT id, blocks FROM mailbox WHERE session_id = ?';
    for (const { id, blocks } of this.db.all<{ id: number; blocks: string }>(sql, sessionId))
      this.db.run('UPDATE mailbox SET blocks = ? WHERE id = ?', JSON.stringify(change(JSON.parse(blocks))), id);
  }

  sessionsToWake(): number[] {
    return this.db
      .all<{ id: number }>(`SELECT DISTINCT session_id AS id FROM mailbox WHERE state = 'waking'`)
      .map(({ id }) => id);
  }

  #messages(sql: string, ...parameters: (string | number)[]): QueuedMessage[] {
    return this.db
      .all<Omit<QueuedMessage, 'address' | 'person'> & { address: string; person: string | null }>(sql, ...parameters)
      .map((row) => ({
        ...row,
        address: unpack(row.address),
        person: row.person ? JSON.parse(row.person) : undefined,
      }));
  }
}
