// Each row is a message that a chat should show. It is written in the caller's transaction, and `Delivery` sends it.
import { EventEmitter } from 'node:events';
import type { Address, Moment, Receipt } from '../channels/contract.ts';
import { joined, type Text } from '../i18n/text.ts';
import type { Database } from '../store/database.ts';
import { pack, unpack } from './address.ts';
import type { Footnote, Outgoing, OutgoingFile } from './message.ts';
import { LAST_PLACE } from './queue.ts';

interface SendOptions {
  /** Lets the message, and every other sent under this key, be revised or retracted. */
  key?: string;
  /** The session to tell if it cannot be delivered. */
  sessionId?: number;
}

interface Copy {
  address: Address;
  /** Absent until the platform has accepted it. */
  receipt?: Receipt;
  /** Some part of it may not have arrived. */
  doubtful: boolean;
}

interface ShownMessage {
  key: string | null;
  message: Outgoing;
  /** Absent while only its first parts have gone. */
  moment?: Moment;
}

export interface Undelivered {
  address: Address;
  count: number;
  /** Given up on, or accepted but probably not delivered. Otherwise it is still waiting. */
  failed: boolean;
  reason: Text;
}

/** Under a send quota, a card goes ahead of remarks that were written up to this many rows before it. */
const MAX_OVERTAKEN = 1000;
const FAILURES_SHOWN_MS = 24 * 3_600_000;

/** Emits `pending` after a commit that left something to deliver. */
export class Outbox extends EventEmitter<{ pending: [Address] }> {
  constructor(
    private readonly db: Database,
    private readonly mask: (text: string) => string,
  ) {
    super();
  }

  send(address: Address, message: Outgoing, options: SendOptions = {}): number {
    return this.#insert(address, this.#serialised(message), null, options);
  }

  /** The bytes are stored now, so what arrives is what was approved, whatever happens to the file. */
  sendFile(address: Address, { name, data }: OutgoingFile, options: SendOptions = {}): number {
    return this.#insert(address, JSON.stringify({ text: name }), data, options);
  }

  /**
   * Replaces the text of every message under `key`. If updates come faster than they are delivered, only the last is
   * sent.
   */
  revise(key: string, message: Outgoing): boolean {
    return this.#change(key, this.#serialised(message));
  }

  /** Sends the message under `key`, or updates it if there is one. */
  put(key: string, address: Address, message: Outgoing): void {
    if (!this.revise(key, message)) this.send(address, message, { key });
  }

  retract(key: string): void {
    if (this.#change(key, null)) this.db.run('UPDATE outbox SET key = NULL, due_at = 0 WHERE key = ?', key);
  }

  copies(key: string): Copy[] {
    return this.db
      .all<{ address: string; receipt: string | null; error: string | null }>(
        `SELECT address, receipt, error FROM outbox WHERE key = ? AND state != 'failed' ORDER BY id`,
        key,
      )
      .map((row) => ({
        address: unpack(row.address),
        receipt: row.receipt ? JSON.parse(row.receipt) : undefined,
        doubtful: row.error !== null,
      }));
  }

  /** What a chat shows from around the first message under `key` there, in the order written. */
  around(key: string, address: Address): ShownMessage[] {
    return this.db
      .all<{ key: string | null; content: string; receipt: string | null }>(
        `SELECT key, content, receipt FROM outbox
         WHERE id > (SELECT min(id) FROM outbox WHERE key = ? AND address = ? AND state != 'failed') - ?
           AND address = ? AND content IS NOT NULL AND (receipt IS NOT NULL OR rest IS NOT NULL) ORDER BY id`,
        ...[key, pack(address), MAX_OVERTAKEN, pack(address)],
      )
      .map((row) => ({
        key: row.key,
        message: JSON.parse(row.content),
        moment: JSON.parse(row.receipt ?? '{}').moment,
      }));
  }

  /**
   * Puts a footnote below the message that was last written to a chat, after any that it has. It is sent alone if that
   * message has begun to go, or if both have buttons.
   */
  addFootnote(address: Address, footnote: Footnote): void {
    const row = this.db.get<{ id: number; content: string }>(
      `SELECT id, content FROM outbox WHERE address = ? AND state = 'pending' AND receipt IS NULL AND rest IS NULL
         AND file IS NULL AND content IS NOT NULL AND content ->> 'tone' IS NULL ORDER BY id DESC LIMIT 1`,
      pack(address),
    );
    const message: Outgoing | undefined = row && JSON.parse(row.content);
    if (!row || !message || (message.buttons && footnote.buttons)) {
      this.send(address, { ...footnote, tone: 'quiet' });
      return;
    }
    const content = this.#serialised({
      ...message,
      ...footnote,
      text: message.text,
      footnote: joined([message.footnote, footnote.text]),
    });
    this.db.run('UPDATE outbox SET content = ?, revision = revision + 1 WHERE id = ?', content, row.id);
  }

  /** Records a sent message whose receipt was lost in a crash, so that revisions reach it too. */
  adopt(key: string, address: Address, messageId: string): boolean {
    const here = pack(address);
    if (this.copies(key).some((copy) => pack(copy.address) === here && copy.receipt?.messageId === messageId)) {
      return false;
    }
    const receipt: Receipt = { messageId, moment: { time: Date.now() } };
    this.db.run(
      `INSERT INTO outbox (address, place, key, state, receipt, created_at) VALUES (?, 0, ?, 'sent', ?, ?)`,
      here,
      key,
      JSON.stringify(receipt),
      Date.now(),
    );
    return true;
  }

  /** Copies the cards and answers that are held for one chat to others, after `intro`. Each is copied only once. */
  forwardHeld(from: Address, others: Address[], intro: Outgoing): void {
    this.db.transaction(() => {
      const held = this.db.all<{ id: number; key: string | null; content: string; file: Buffer | null }>(
        `SELECT id, key, content, file FROM outbox WHERE address = ? AND state = 'pending' AND NOT offered
           AND session_id IS NOT NULL AND receipt IS NULL AND content ->> 'tone' IS NULL AND content IS NOT NULL ORDER BY place`,
        pack(from),
      );
      for (const to of held.length > 0 ? others : []) {
        this.send(to, intro);
        for (const { key, content, file } of held) this.#insert(to, content, file, { key: key ?? undefined });
      }
      for (const { id } of held) this.db.run('UPDATE outbox SET offered = 1 WHERE id = ?', id);
    });
  }

  /** How far one message has got, with the reason if it is held up or has failed. */
  statusOf(id: number): { state: 'pending' | 'sent' | 'failed'; reason?: Text } {
    const row = this.db.get<{ state: 'pending' | 'sent' | 'failed'; reason: string | null }>(
      'SELECT state, coalesce(error, reason) AS reason FROM outbox LEFT JOIN holds USING (address) WHERE id = ?',
      id,
    );
    return { state: row?.state ?? 'failed', reason: row?.reason ? JSON.parse(row.reason) : undefined };
  }

  /** What is held up now, and what has failed within a day. */
  undelivered(): Undelivered[] {
    return this.db
      .all<{ address: string; count: number; failed: number; reason: string }>(
        `SELECT address, count(*) AS count, 0 AS failed, reason FROM outbox JOIN holds USING (address)
         WHERE state = 'pending' GROUP BY address
         UNION ALL
         SELECT address, count(*), 1, error FROM outbox WHERE error IS NOT NULL AND created_at > ? GROUP BY address, error`,
        Date.now() - FAILURES_SHOWN_MS,
      )
      .map((row) => ({
        ...row,
        address: unpack(row.address),
        failed: row.failed === 1,
        reason: JSON.parse(row.reason),
      }));
  }

  #insert(address: Address, content: string, file: Buffer | null, { key, sessionId }: SendOptions): number {
    const packed = pack(address);
    const { id } = this.db.run(
      `INSERT INTO outbox (address, place, key, session_id, state, content, file, created_at)
       VALUES (?, ${LAST_PLACE}, ?, ?, 'pending', ?, ?, ?)`,
      packed,
      packed,
      key ?? null,
      sessionId ?? null,
      content,
      file,
      Date.now(),
    );
    this.db.afterCommit(() => this.emit('pending', address));
    return id;
  }

  #change(key: string, content: string | null): boolean {
    const rows = this.db.all<{ id: number; address: string; content: string | null }>(
      `SELECT id, address, content FROM outbox WHERE key = ? AND state != 'failed'`,
      key,
    );
    for (const row of rows.filter((each) => each.content !== content)) {
      // A message that has not gone yet keeps its place; a change to one that has goes to the back.
      this.db.run(
        `UPDATE outbox SET content = ?, revision = revision + 1, rest = NULL, state = 'pending',
           place = iif(receipt IS NULL, place, ${LAST_PLACE}) WHERE id = ?`,
        content,
        row.address,
        row.id,
      );
      this.db.afterCommit(() => this.emit('pending', unpack(row.address)));
    }
    return rows.length > 0;
  }

  #serialised(message: Outgoing): string {
    return JSON.stringify(message, (_key, value: unknown) =>
      typeof value === 'string' ? this.mask(value).toWellFormed() : value,
    );
  }
}
