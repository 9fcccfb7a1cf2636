// Which session is current in each chat, and what the chat keeps from one session to the next.
import type { Address } from '../../channels/contract.ts';
import type { Defaults } from '../../config/schema.ts';
import { pack, unpack } from '../../outbox/address.ts';
import type { Database } from '../../store/database.ts';
import type { Session } from './session.ts';
import type { Sessions } from './sessions.ts';

export class ChatSessions {
  constructor(
    private readonly db: Database,
    private readonly sessions: Sessions,
  ) {}

  /** The chat's current session, begun now if it has none. */
  at(chat: Address): Session {
    return this.currentAt(chat) ?? this.begin(chat);
  }

  currentAt(chat: Address): Session | undefined {
    const sql = 'SELECT session_id AS id FROM chat_sessions WHERE address = ? AND session_id IS NOT NULL';
    const row = this.db.get<{ id: number }>(sql, pack(chat));
    return row && this.sessions.byId(row.id);
  }

  /** A session with the chat's choices, which is not yet current in it. */
  create(chat: Address): Session {
    return this.sessions.create(chat, { chosen: this.#chosenIn(chat) });
  }

  begin(chat: Address): Session {
    const session = this.create(chat);
    this.attach(chat, session.id);
    return session;
  }

  attach(chat: Address, sessionId: number): void {
    this.db.run(
      'INSERT INTO chat_sessions (address, session_id) VALUES (?, ?) ON CONFLICT DO UPDATE SET session_id = excluded.session_id',
      pack(chat),
      sessionId,
    );
  }

  /** Each chat in which it is current begins a new session with its next message. */
  detach(sessionId: number): void {
    this.db.run('UPDATE chat_sessions SET session_id = NULL WHERE session_id = ?', sessionId);
  }

  chatsOf(sessionId: number): Address[] {
    return this.db
      .all<{ address: string }>('SELECT address FROM chat_sessions WHERE session_id = ?', sessionId)
      .map(({ address }) => unpack(address));
  }

  /** Makes a choice for the current session, which the chat's later sessions start with too. `null` forgets one. */
  choose(chat: Address, choice: Parameters<Sessions['choose']>[1]): void {
    this.sessions.choose(this.at(chat).id, choice);
    this.db.run(
      'UPDATE chat_sessions SET chosen = json_patch(chosen, ?) WHERE address = ?',
      JSON.stringify(choice),
      pack(chat),
    );
  }

  /** Puts these choices of a session back to what the chat's next one would start with. */
  reset(sessionId: number, chat: Address, keys: (keyof Defaults)[]): void {
    const chosen = this.#chosenIn(chat);
    this.sessions.choose(sessionId, Object.fromEntries(keys.map((key) => [key, chosen[key] ?? null])));
  }

  showsTools(chat: Address): boolean {
    return !!this.db.get('SELECT 1 FROM chat_sessions WHERE address = ? AND show_tools', pack(chat));
  }

  showTools(chat: Address, on: boolean): void {
    this.db.run(
      'INSERT INTO chat_sessions (address, show_tools) VALUES (?, ?) ON CONFLICT DO UPDATE SET show_tools = excluded.show_tools',
      pack(chat),
      Number(on),
    );
  }

  #chosenIn(chat: Address): Defaults {
    const row = this.db.get<{ chosen: string }>('SELECT chosen FROM chat_sessions WHERE address = ?', pack(chat));
    return JSON.parse(row?.chosen ?? '{}');
  }
}
