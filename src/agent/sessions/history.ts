// History only grows. Signed reasoning and the prompt cache both depend on every earlier byte.
import type { Address } from '../../channels/contract.ts';
import { pack } from '../../outbox/address.ts';
import type { Database } from '../../store/database.ts';
import type { AssistantBlock, Message, UserBlock } from '../models/contract.ts';
import { isOutside } from '../stored-blocks.ts';

/** Named facts about a session, as sentences for the model. A fact given as a function is computed once an epoch. */
export type Facts = Record<string, string | (() => string | undefined)>;

export interface EntryDetails {
  /** On a reply: how many tokens the provider counted, the reply included. */
  measured?: number;
  /** On a user entry: where its blocks from the mailbox begin. */
  messagesFrom?: number;
}

export type Entry = Message & EntryDetails & { id: number; turnId: number };
export type ChatEntry = Message & { turnId: number; at: number; outcome: string };

interface HistoryRow {
  id: number;
  role: Message['role'];
  blocks: string;
  turnId: number;
  measured: number | null;
  messagesFrom: number | null;
  earlier: number;
}

/** `coalesce` stops at the first value, so pictures that have left the request are not even read. */
const COLUMNS = `history.id, role, turn_id AS turnId, measured, mail_from AS messagesFrom, history.id <= epoch_entry AS earlier,
  coalesce((SELECT blocks FROM entries_without_pictures WHERE entry_id = history.id), history.blocks) AS blocks`;

export function withoutReasoning(entry: Entry): Entry {
  return entry.role === 'user' ? entry : { ...entry, blocks: entry.blocks.filter(({ type }) => type !== 'reasoning') };
}

export class History {
  constructor(private readonly db: Database) {}

  append(
    turn: { id: number; sessionId: number },
    { role, blocks }: Message,
    { measured, messagesFrom }: EntryDetails = {},
  ): number {
    const { id } = this.db.run(
      'INSERT INTO history (session_id, turn_id, role, measured, mail_from, blocks, created_at) VALUES (?, ?, ?, ?, ?, ?, ?)',
      ...[turn.sessionId, turn.id, role, measured ?? null, messagesFrom ?? null, JSON.stringify(blocks), Date.now()],
    );
    if (role === 'user' && blocks.some(isOutside)) this.markOutside(turn.sessionId, id);
    return id;
  }

  /** From this entry on, the session holds more than its owner's words. */
  markOutside(sessionId: number, entryId: number): void {
    this.db.run('UPDATE sessions SET outside_entry = ? WHERE id = ? AND outside_entry IS NULL', entryId, sessionId);
  }

  /** Whether the session held outside text before this entry. */
  holdsOutside(sessionId: number, entryId: number): boolean {
    return !!this.db.get('SELECT 1 FROM sessions WHERE id = ? AND outside_entry < ?', sessionId, entryId);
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

  last(sessionId: number): { id: number; role: Message['role']; at: number } | undefined {
    const sql = 'SELECT id, role, created_at AS at FROM history WHERE session_id = ? ORDER BY id DESC LIMIT 1';
    return this.db.get(sql, sessionId);
  }

  /** Lets a new child go on from its parent's entries up to `lastId`. Nothing is copied, and the prompt cache still hits. */
  inherit(childId: number, lastId: number): void {
    this.db.run(
      `UPDATE sessions SET inherits_to = ?, (briefed, epoch_hash, epoch_entry, context_entry) =
         (SELECT briefed, epoch_hash, epoch_entry, context_entry FROM sessions AS parent WHERE parent.id = sessions.parent_id)
       WHERE id = ?`,
      lastId,
      childId,
    );
  }

  /** What the model is sent. Reasoning from earlier epochs is left out for good. */
  context(sessionId: number): Entry[] {
    return this.since(sessionId, 0);
  }

  /** The part of the context that comes after this entry. */
  since(sessionId: number, entryId: number): Entry[] {
    return this.#lineage(sessionId, Number.MAX_SAFE_INTEGER).flatMap(({ id, lastId }) =>
      this.#entries(
        sessionId,
        'session_id = ? AND history.id BETWEEN max(context_entry, ?) AND ?',
        id,
        entryId + 1,
        lastId,
      ),
    );
  }

  /** From now on, models are sent these blocks for the entry. Call `beginEpoch` too. */
  sendInPlace(entryId: number, blocks: UserBlock[]): void {
    this.db.run('INSERT INTO entries_without_pictures VALUES (?, ?)', entryId, JSON.stringify(blocks));
  }

  /** An entry's own blocks, pictures included. None unless the session has or inherits the entry. */
  storedBlocks(sessionId: number, entryId: number): (UserBlock | AssistantBlock)[] {
    const sql = 'SELECT blocks FROM history WHERE id = ? AND session_id = ? AND id <= ?';
    return this.#lineage(sessionId, Number.MAX_SAFE_INTEGER).flatMap(({ id, lastId }) =>
      JSON.parse(this.db.get<{ blocks: string }>(sql, entryId, id, lastId)?.blocks ?? '[]'),
    );
  }

  /** The entries of a turn that hold messages from the mailbox, also those that compaction has replaced. */
  messagesOf(turn: { id: number; sessionId: number }): Entry[] {
    return this.#entries(
      turn.sessionId,
      'session_id = ? AND turn_id = ? AND mail_from IS NOT NULL',
      turn.sessionId,
      turn.id,
    );
  }

  /** The latest entries of people's turns in one chat, oldest first. A user entry keeps only its blocks from the mailbox. */
  entriesInChat(sessionId: number, chat: Address, limit: number): ChatEntry[] {
    return this.db
      .all<Pick<HistoryRow, 'role' | 'blocks' | 'turnId' | 'messagesFrom'> & { at: number; outcome: string }>(
        `SELECT role, blocks, turn_id AS turnId, mail_from AS messagesFrom, created_at AS at, outcome
         FROM history JOIN turns ON turns.id = turn_id
         WHERE history.session_id = ? AND address = ? AND errand IS NULL AND (role = 'assistant' OR mail_from IS NOT NULL)
         ORDER BY history.id DESC LIMIT ?`,
        ...[sessionId, pack(chat), limit],
      )
      .reverse()
      .map(({ blocks, messagesFrom, ...entry }) => ({ ...entry, blocks: JSON.parse(blocks).slice(messagesFrom ?? 0) }));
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
         epoch_entry = coalesce((SELECT max(id) FROM history WHERE session_id = sessions.id), inherits_to, 0) WHERE id = ?`,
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
  takeNewFacts(sessionId: number, facts: Facts): string[] {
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

  /** A session and the ancestors whose entries it inherits, the oldest first. */
  #lineage(id: number, lastId: number): { id: number; lastId: number }[] {
    const sql = 'SELECT parent_id AS id, inherits_to AS lastId FROM sessions WHERE id = ? AND inherits_to IS NOT NULL';
    const parent = this.db.get<{ id: number; lastId: number }>(sql, id);
    return [...(parent ? this.#lineage(parent.id, parent.lastId) : []), { id, lastId }];
  }

  /** Reasoning is left out according to the epoch of the session `readerId`. */
  #entries(readerId: number, where: string, ...parameters: number[]): Entry[] {
    return this.db
      .all<HistoryRow>(
        `SELECT ${COLUMNS} FROM sessions CROSS JOIN history WHERE sessions.id = ? AND ${where} ORDER BY history.id`,
        readerId,
        ...parameters,
      )
      .map(({ id, role, blocks, turnId, measured, messagesFrom, earlier }) => {
        const entry: Entry = {
          id,
          role,
          blocks: JSON.parse(blocks),
          turnId,
          measured: measured ?? undefined,
          messagesFrom: messagesFrom ?? undefined,
        };
        return earlier ? withoutReasoning(entry) : entry;
      });
  }
}
