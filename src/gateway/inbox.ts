// An event is a row before the platform is told that we have it, and stops being one in the transaction
// that acts on it. So each is acted on once, whenever the process dies.
import type { Logger } from 'pino';
import type { InboundEvent } from '../channels/contract.ts';
import { pack } from '../outbox/address.ts';
import type { Database } from '../store/database.ts';
import type { Alarms } from '../system/alarms.ts';
import { assemble, type Whole } from './arrivals.ts';
import type { Download } from './downloads.ts';
import type { Router } from './router.ts';

const RETRY_MS = 5000;

interface Dependencies {
  db: Database;
  alarms: Alarms;
  router: Router;
  log: Logger;
}

export class Inbox {
  /** For each chat, the rows whose files are being fetched. */
  readonly #fetching = new Map<string, number[]>();
  readonly #closed = new AbortController();

  constructor(private readonly deps: Dependencies) {}

  /** Resolves when the events are on the disk. Work on them does not wait for that. */
  async receive(events: InboundEvent[]): Promise<void> {
    const { db } = this.deps;
    db.transaction(() => {
      for (const event of events) {
        db.run(
          'INSERT OR IGNORE INTO inbox (channel, event_id, address, event, received_at) VALUES (?, ?, ?, ?, ?)',
          ...[event.address.channel, event.id, pack(event.address), JSON.stringify(event), Date.now()],
        );
      }
    });
    for (const chat of new Set(events.map(({ address }) => pack(address)))) this.#pump(chat);
    await db.durable();
  }

  /** Takes up what a channel had received before the last stop. */
  resume(channel: string): void {
    const sql = 'SELECT DISTINCT address FROM inbox INDEXED BY inbox_waiting WHERE event IS NOT NULL AND channel = ?';
    for (const { address } of this.deps.db.all<{ address: string }>(sql, channel)) this.#pump(address);
  }

  close(): void {
    this.#closed.abort();
  }

  /** A chat's events are handled in order, except that urgent ones pass a message that is still incomplete. */
  #pump(chat: string): void {
    const { alarms, router, log } = this.deps;
    const later = (at: number): void => alarms.set(`inbox:${chat}`, at, () => this.#pump(chat));
    if (this.#closed.signal.aborted) return;
    try {
      let blocked = this.#fetching.has(chat);
      for (const whole of this.#waiting(chat)) {
        if (blocked && !router.isUrgent(whole.event)) continue;
        if (whole.completeAt > Date.now()) {
          later(whole.completeAt);
          blocked = true;
          continue;
        }
        const downloads = router.download(whole.event, this.#closed.signal);
        if (downloads) this.#handleWhenFetched(chat, whole, downloads);
        else this.#handle(whole, []);
        blocked ||= downloads !== undefined;
      }
    } catch (error) {
      log.error({ err: error }, 'the inbox could not be read or written');
      later(Date.now() + RETRY_MS);
    }
  }

  #waiting(chat: string): Whole[] {
    const fetching = this.#fetching.get(chat) ?? [];
    const arrivals = this.deps.db
      .all<{ id: number; event: string; receivedAt: number }>(
        'SELECT id, event, received_at AS receivedAt FROM inbox WHERE address = ? AND event IS NOT NULL ORDER BY id',
        chat,
      )
      .filter(({ id }) => !fetching.includes(id))
      .map((row) => ({ ...row, event: JSON.parse(row.event) }));
    return assemble(arrivals, Date.now());
  }

  #handleWhenFetched(chat: string, whole: Whole, downloads: Promise<Download[]>): void {
    const { alarms, log } = this.deps;
    this.#fetching.set(chat, whole.ids);
    downloads
      .then((files) => {
        this.#fetching.delete(chat);
        if (this.#closed.signal.aborted) return;
        this.#handle(whole, files);
        this.#pump(chat);
      })
      .catch((error: unknown) => {
        this.#fetching.delete(chat);
        log.error({ err: error }, 'a message with files could not be stored');
        alarms.set(`inbox:${chat}`, Date.now() + RETRY_MS, () => this.#pump(chat));
      });
  }

  #handle({ ids, event }: Whole, files: Download[]): void {
    const { db, router, log } = this.deps;
    const takingIt = (act: () => void): void =>
      db.transaction(() => {
        for (const id of ids) db.run('UPDATE inbox SET event = NULL WHERE id = ?', id);
        act();
      });
    try {
      takingIt(() => router.route(event, files));
    } catch (error) {
      // One event that always fails must not block its chat. If the database is at fault, this throws too and it stays.
      log.error({ err: error }, 'an event could not be handled');
      takingIt(() => router.apologise(event, error));
    }
  }
}
