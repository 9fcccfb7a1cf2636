// What waits to enter a session's history: people's messages, and the gateway's notices.
import type { Address } from '../channels/contract.ts';
import { pack, unpack } from '../outbox/address.ts';
import type { Person } from '../outbox/chats.ts';
import type { Database } from '../store/database.ts';
import type { UserBlock } from './models/contract.ts';

/** `waking` mail starts a turn. `quiet` mail rides along with the next request. `held` mail awaits a card. */
type State = 'waking' | 'quiet' | 'held';

export interface Letter {
  /** Where the answer goes. */
  address: Address;
  /** Absent on the gateway's own notices. */
  person?: Person;
  /** Its first words. */
  summary: string;
  blocks: UserBlock[];
}

export interface Mail extends Omit<Letter, 'blocks'> {
  id: number;
  state: State;
}

/** A guest's message never joins another's turn. */
export function joins({ person }: Pick<Mail, 'person'>, turn: { person?: Person }): boolean {
  return !person || person.owner || person.id === turn.person?.id;
}

export class Mailbox {
  constructor(private readonly db: Database) {}

  post(sessionId: number, state: State, { address, person, summary, blocks }: Letter): number {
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

  /** In order, without what is held. */
  waiting(sessionId: number): Mail[] {
    return this.db
      .all<{ id: number; state: State; address: string; person: string | null; summary: string }>(
        `SELECT id, state, address, person, summary FROM mailbox WHERE session_id = ? AND state != 'held' ORDER BY id`,
        sessionId,
      )
      .map((row) => ({
        ...row,
        address: unpack(row.address),
        person: row.person ? JSON.parse(row.person) : undefined,
      }));
  }

  /** Removes it. Call this in the transaction that appends its blocks to the history. */
  take(id: number): UserBlock[] {
    const row = this.db.get<{ blocks: string }>('DELETE FROM mailbox WHERE id = ? RETURNING blocks', id);
    return JSON.parse(row?.blocks ?? '[]');
  }

  mark(id: number, state: State): void {
    this.db.run('UPDATE mailbox SET state = ? WHERE id = ?', state, id);
  }

  sessionsWithWakingMail(): number[] {
    return this.db
      .all<{ id: number }>(`SELECT DISTINCT session_id AS id FROM mailbox WHERE state = 'waking'`)
      .map(({ id }) => id);
  }
}
