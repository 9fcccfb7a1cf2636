// Delivery's side of the outbox tables: what goes next, and what became of it.
import type { Address, Receipt } from '../channels/contract.ts';
import type { Text } from '../i18n/text.ts';
import type { Database } from '../store/database.ts';
import { pack, unpack } from './address.ts';
import type { Outgoing } from './message.ts';
import type { Piece } from './pieces.ts';
import type { RemarkPlan, UnsentMessage } from './send-quota.ts';

export interface PendingMessage {
  id: number;
  address: Address;
  key?: string;
  sessionId?: number;
  /** Absent when the message is to be removed. */
  message?: Outgoing;
  file?: Buffer;
  revision: number;
  rest?: Piece[];
  dueAt: number;
  receipt?: Receipt;
  createdAt: number;
}

export interface Hold {
  /** Absent: until the person writes or the channel is back. */
  until?: number;
  /** The platform named the time, so the hold is never ended early. */
  firm: boolean;
  attempts: number;
}

interface OutboxRow {
  id: number;
  key: string | null;
  session_id: number | null;
  content: string | null;
  file: Buffer | null;
  revision: number;
  rest: string | null;
  due_at: number;
  receipt: string | null;
  created_at: number;
}

export const LAST_PLACE = `(SELECT coalesce(max(place), 0) + 1 FROM outbox WHERE address = ? AND state = 'pending')`;
const SUSPECTS = `address = ? AND state = 'pending' AND refusals >= 2`;
/** Long enough for the reply to what the person has just written. */
const SUSPECTS_WAIT_MS = 15_000;

export class Queue {
  constructor(private readonly db: Database) {}

  addresses(): Address[] {
    return this.db
      .all<{ address: string }>(`SELECT DISTINCT address FROM outbox WHERE state = 'pending'`)
      .map(({ address }) => unpack(address));
  }

  /** The first in order. A progress update that is not due yet holds nothing up. */
  next(address: Address): PendingMessage | undefined {
    const row = this.db.get<OutboxRow>(
      `SELECT * FROM outbox WHERE id =
         (SELECT id FROM outbox WHERE address = ? AND state = 'pending' ORDER BY max(due_at, ?), place LIMIT 1)`,
      pack(address),
      Date.now(),
    );
    return row && pendingOf(row, address);
  }

  /** The waiting messages that have a form for apps that cannot edit. */
  briefs(address: Address): PendingMessage[] {
    return this.db
      .all<OutboxRow>(
        `SELECT * FROM outbox WHERE address = ? AND state = 'pending' AND content ->> 'brief' IS NOT NULL`,
        pack(address),
      )
      .map((row) => pendingOf(row, address));
  }

  /**
   * The messages of which no part was sent, in order. Leaves out progress, and messages that were postponed after
   * refusals.
   */
  unsent(address: Address): UnsentMessage[] {
    return this.db
      .all<{ id: number; content: string; isFile: number }>(
        `SELECT id, content, file IS NOT NULL AS isFile FROM outbox
         WHERE address = ? AND state = 'pending' AND receipt IS NULL AND rest IS NULL AND due_at <= ?
           AND content IS NOT NULL AND content ->> 'tone' IS NOT 'progress' ORDER BY place`,
        pack(address),
        Date.now(),
      )
      .map(({ id, content, isFile }) => ({ id, message: JSON.parse(content), isFile: isFile === 1 }));
  }

  /** When the next of those that are not due yet will be. */
  nextDueAt(address: Address): number | undefined {
    const sql = `SELECT min(due_at) AS at FROM outbox WHERE address = ? AND state = 'pending' AND due_at > ?`;
    return this.db.get<{ at: number | null }>(sql, pack(address), Date.now())?.at ?? undefined;
  }

  /** Whether anything that must be delivered waits, other than the row `besides`. */
  hasWaiting(address: Address, besides = 0): boolean {
    return !!this.db.get(
      `SELECT 1 FROM outbox WHERE address = ? AND state = 'pending' AND id != ? AND receipt IS NULL
         AND content IS NOT NULL AND coalesce(content ->> 'tone', 'quiet') = 'quiet'`,
      pack(address),
      besides,
    );
  }

  applyRemarkPlan(address: Address, { drop, rewrite, first }: RemarkPlan): void {
    this.db.transaction(() => {
      for (const id of drop) this.drop({ id });
      if (rewrite)
        this.db.run('UPDATE outbox SET content = ? WHERE id = ?', JSON.stringify(rewrite.message), rewrite.id);
      if (first === undefined) return;
      this.db.run(
        `UPDATE outbox SET place = (SELECT min(place) - 1 FROM outbox WHERE address = ? AND state = 'pending') WHERE id = ?`,
        ...[pack(address), first],
      );
    });
  }

  /**
   * Counts a refusal that this message itself may have caused. From the second one on, other messages go first. Returns
   * whether another has been sent since, which shows that this message is the cause.
   */
  noteRefusal({ id }: PendingMessage): boolean {
    const sql = 'UPDATE outbox SET refusals = refusals + 1 WHERE id = ? RETURNING passed';
    return this.db.get<{ passed: number }>(sql, id)?.passed === 1;
  }

  /** Turns an edit that cannot be made into a message of its own. */
  resendAs({ id }: PendingMessage, message: Outgoing): void {
    this.db.run(
      'UPDATE outbox SET content = ?, key = NULL, session_id = NULL, receipt = NULL WHERE id = ?',
      JSON.stringify(message),
      id,
    );
  }

  /** Puts it last in line for another address. It begins again from its first part, under new send keys. */
  move({ id }: PendingMessage, to: Address): void {
    this.db.run(
      `UPDATE outbox SET address = ?, place = ${LAST_PLACE}, rest = NULL, revision = revision + 1 WHERE id = ?`,
      ...[pack(to), pack(to), id],
    );
  }

  sentSome({ id, revision }: PendingMessage, rest: Piece[]): void {
    this.db.run('UPDATE outbox SET rest = ? WHERE id = ? AND revision = ?', JSON.stringify(rest), id, revision);
  }

  sent(row: PendingMessage, receipt: Receipt, nextUpdateAt: number): void {
    this.db.run(`UPDATE outbox SET passed = 1 WHERE ${SUSPECTS}`, pack(row.address));
    this.shown(row, receipt, nextUpdateAt);
  }

  /** A row that was revised while it was in flight stays pending, now as an edit. A removal goes to the back. */
  shown({ id, address, revision }: PendingMessage, receipt: Receipt, nextUpdateAt: number): void {
    this.db.run(
      `UPDATE outbox SET state = iif(revision = ?, 'sent', 'pending'), receipt = ?, rest = NULL, file = NULL,
         due_at = iif(content IS NULL, 0, ?), place = iif(content IS NULL, ${LAST_PLACE}, place) WHERE id = ?`,
      revision,
      JSON.stringify(receipt),
      nextUpdateAt,
      pack(address),
      id,
    );
  }

  noteDoubt({ id }: PendingMessage, reason: Text): void {
    this.db.run('UPDATE outbox SET error = ? WHERE id = ?', JSON.stringify(reason), id);
  }

  failed({ id }: PendingMessage, reason: Text): void {
    this.db.run(`UPDATE outbox SET state = 'failed', error = ?, file = NULL WHERE id = ?`, JSON.stringify(reason), id);
  }

  drop({ id }: Pick<PendingMessage, 'id'>): void {
    this.db.run('DELETE FROM outbox WHERE id = ?', id);
  }

  holdOn(address: Address): Hold | undefined {
    const row = this.db.get<{ until: number | null; firm: number; attempts: number }>(
      'SELECT until, firm, attempts FROM holds WHERE address = ?',
      pack(address),
    );
    return row && { until: row.until ?? undefined, firm: row.firm === 1, attempts: row.attempts };
  }

  hold(address: Address, { until, firm, attempts }: Hold, reason: Text): void {
    this.db.run(
      'INSERT OR REPLACE INTO holds (address, until, firm, attempts, reason) VALUES (?, ?, ?, ?, ?)',
      pack(address),
      until === undefined ? null : Math.ceil(until),
      Number(firm),
      attempts,
      JSON.stringify(reason),
    );
  }

  liftHold(address: Address): void {
    this.db.run(`UPDATE outbox SET due_at = ? WHERE ${SUSPECTS}`, Date.now() + SUSPECTS_WAIT_MS, pack(address));
    this.db.run('DELETE FROM holds WHERE address = ? AND NOT (firm AND until > ?)', pack(address), Date.now());
  }
}

function pendingOf(row: OutboxRow, address: Address): PendingMessage {
  return {
    id: row.id,
    address,
    key: row.key ?? undefined,
    sessionId: row.session_id ?? undefined,
    message: row.content ? JSON.parse(row.content) : undefined,
    file: row.file ?? undefined,
    revision: row.revision,
    rest: row.rest ? JSON.parse(row.rest) : undefined,
    dueAt: row.due_at,
    receipt: row.receipt ? JSON.parse(row.receipt) : undefined,
    createdAt: row.created_at,
  };
}
