import type { Address } from '../../channels/contract.ts';
import { pack } from '../../outbox/address.ts';
import type { Database } from '../../store/database.ts';

export interface StoredEvent {
  id: number;
  ics: string;
  /** As `pack` writes it. */
  address: string;
  remindedTo: number;
}

/** Reminders up to `remindedTo` are done, and the next is at `remindAt`, as computed in `zone`. */
export interface ReminderState {
  remindedTo: number;
  remindAt: number | undefined;
  zone: string;
}

export interface EventRecord extends ReminderState {
  uid: string;
  ics: string;
  firstAt: number;
  lastAt: number;
}

const SELECT = 'SELECT id, ics, address, reminded_to AS remindedTo FROM calendar_events';

export class EventStore {
  constructor(private readonly db: Database) {}

  byId(id: number): StoredEvent | undefined {
    return this.db.get(`${SELECT} WHERE id = ?`, id);
  }

  byUid(uid: string): StoredEvent | undefined {
    return this.db.get(`${SELECT} WHERE uid = ?`, uid);
  }

  all(): StoredEvent[] {
    return this.db.all(`${SELECT} ORDER BY id`);
  }

  /** The events that may have an occurrence in this range. */
  around(from: number, to: number): StoredEvent[] {
    return this.db.all(`${SELECT} WHERE last_at >= ? AND first_at < ?`, from, to);
  }

  /** Replaces the event with the same UID, which keeps its id. */
  put(record: EventRecord, address: Address): void {
    this.db.run(
      `INSERT INTO calendar_events (uid, ics, address, first_at, last_at, reminded_to, remind_at, zone)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?)
       ON CONFLICT (uid) DO UPDATE SET ics = excluded.ics, address = excluded.address, first_at = excluded.first_at,
         last_at = excluded.last_at, remind_at = excluded.remind_at, zone = excluded.zone,
         reminded_to = max(reminded_to, excluded.reminded_to)`,
      ...[record.uid, record.ics, pack(address), record.firstAt, record.lastAt],
      ...[record.remindedTo, record.remindAt ?? null, record.zone],
    );
  }

  remove(id: number): void {
    this.db.run('DELETE FROM calendar_events WHERE id = ?', id);
  }

  nextReminderAt(): number | undefined {
    const sql = 'SELECT min(remind_at) AS at FROM calendar_events WHERE remind_at IS NOT NULL';
    return this.db.get<{ at: number | null }>(sql)?.at ?? undefined;
  }

  due(now: number): StoredEvent[] {
    return this.db.all(`${SELECT} WHERE remind_at <= ? ORDER BY remind_at LIMIT 50`, now);
  }

  /** Marks reminders from another zone for recomputing: all-day and floating times move with the gateway's zone. */
  rezone(zone: string): void {
    this.db.run('UPDATE calendar_events SET remind_at = 0 WHERE remind_at IS NOT NULL AND zone != ?', zone);
  }

  /** Marks reminders for recomputing if they count as done up to a time that is still in the future. */
  rewind(now: number): void {
    this.db.run('UPDATE calendar_events SET reminded_to = ?, remind_at = 0 WHERE reminded_to > ?', now, now);
  }

  advance(id: number, { remindedTo, remindAt, zone }: ReminderState): void {
    const sql = 'UPDATE calendar_events SET reminded_to = ?, remind_at = ?, zone = ? WHERE id = ?';
    this.db.run(sql, remindedTo, remindAt ?? null, zone, id);
  }
}
