// An event is stored before the platform gets its acknowledgement, and is cleared in the transaction
// that acts on it. So each is acted on once, whenever the process dies.
import type { InboundEvent, InboundMessage, Received } from '../../channels/contract.ts';
import { pack } from '../../outbox/address.ts';
import { isOutage } from '../../store/faults.ts';
import type { Core } from '../core.ts';
import type { Amendments } from './amendments.ts';
import { type AssembledEvent, assemble } from './arrivals.ts';
import type { Download } from './downloads.ts';
import type { Router } from './router.ts';
import type { Throttle } from './throttle.ts';

const RETRY_MS = 5000;

interface Dependencies extends Pick<Core, 'db' | 'alarms' | 'log'> {
  router: Router;
  throttle: Throttle;
  amendments: Amendments;
  /** Returns the message to store: masked, or what a feature puts in its place. */
  withoutSecrets(message: InboundMessage): InboundMessage;
}

export class Inbox {
  /** The rows whose files are being fetched. */
  readonly #fetching = new Set<number>();
  readonly #closed = new AbortController();

  constructor(private readonly deps: Dependencies) {}

  /** Resolves when the events are on the disk. Work on them does not wait for that. */
  async receive(events: Received[]): Promise<void> {
    const { db, alarms, amendments } = this.deps;
    alarms.followClock();
    const chats = db.transaction(() =>
      events.flatMap((event) => (event.kind === 'amendment' ? amendments.apply(event) : this.#store(event)) ?? []),
    );
    for (const chat of new Set(chats)) this.#pump(chat);
    await db.durable();
  }

  /** Returns its packed address, unless it is refused. */
  #store(received: InboundEvent): string | undefined {
    const { db, throttle, amendments, withoutSecrets } = this.deps;
    if (!throttle.admits(received)) return undefined;
    const event = received.kind === 'message' ? withoutSecrets(received) : received;
    const written = event.kind === 'message' && event.addressed ? amendments.recordOf(event) : null;
    db.run(
      'INSERT OR IGNORE INTO inbox (channel, event_id, address, event, written, received_at) VALUES (?, ?, ?, ?, ?, ?)',
      ...[event.address.channel, event.id, pack(event.address), JSON.stringify(event), written, Date.now()],
    );
    return pack(event.address);
  }

  /** Takes up what a channel had received before the last stop. */
  resume(channel: string): void {
    const sql = 'SELECT DISTINCT address FROM inbox INDEXED BY inbox_waiting WHERE event IS NOT NULL AND channel = ?';
    for (const { address } of this.deps.db.all<{ address: string }>(sql, channel)) this.#pump(address);
  }

  close(): void {
    this.#closed.abort();
  }

  /** Each person's events are handled in order, except that urgent ones pass a message that is still incomplete. */
  #pump(chat: string): void {
    if (this.#closed.signal.aborted) return;
    try {
      const now = Date.now();
      const heldUp: AssembledEvent[] = [];
      for (const assembled of this.#waiting(chat)) {
        const ahead = heldUp.filter(({ event }) => event.sender.id === assembled.event.sender.id);
        if (!this.#take(chat, assembled, ahead)) heldUp.push(assembled);
      }
      const incomplete = heldUp.map(({ completeAt }) => completeAt).filter((at) => at > now);
      if (incomplete.length > 0) this.#pumpAt(chat, Math.min(...incomplete));
    } catch (error) {
      this.#retry(chat, error);
    }
  }

  /** Returns false if it has to wait. */
  #take(chat: string, assembled: AssembledEvent, ahead: AssembledEvent[]): boolean {
    const { router } = this.deps;
    if (assembled.ids.some((id) => this.#fetching.has(id)) || assembled.completeAt > Date.now()) return false;
    if (ahead.length > 0 && !router.isUrgent(assembled.event)) return false;
    const downloads = router.download(assembled.event, this.#closed.signal);
    if (downloads) this.#handleWhenFetched(chat, assembled, downloads);
    // A stop is meant for what came before it too.
    else this.#handle(assembled, [], router.isStop(assembled.event) ? ahead.flatMap(({ ids }) => ids) : []);
    return downloads === undefined;
  }

  #waiting(chat: string): AssembledEvent[] {
    const arrivals = this.deps.db
      .all<{ id: number; event: string; receivedAt: number }>(
        'SELECT id, event, received_at AS receivedAt FROM inbox WHERE address = ? AND event IS NOT NULL ORDER BY id',
        chat,
      )
      .map((row) => ({ ...row, event: JSON.parse(row.event) }));
    return assemble(arrivals, Date.now());
  }

  #handleWhenFetched(chat: string, assembled: AssembledEvent, downloads: Promise<Download[]>): void {
    for (const id of assembled.ids) this.#fetching.add(id);
    downloads
      .finally(() => {
        for (const id of assembled.ids) this.#fetching.delete(id);
      })
      .then((files) => {
        if (this.#closed.signal.aborted) return;
        // It may have been edited meanwhile. If a piece was recalled, the rest is fetched again.
        const current = this.#waiting(chat).find(({ ids }) => String(ids) === String(assembled.ids));
        if (current) this.#handle(current, files, []);
        this.#pump(chat);
      })
      .catch((error: unknown) => this.#retry(chat, error));
  }

  #handle({ ids, event }: AssembledEvent, files: Download[], cancelled: number[]): void {
    const { db, router, log } = this.deps;
    const take = (id: number): boolean =>
      db.run('UPDATE inbox SET event = NULL WHERE id = ? AND event IS NOT NULL', id).changes > 0;
    const takingIt = (act: () => void): void =>
      db.transaction(() => {
        cancelled.forEach(take);
        if (ids.filter(take).length > 0) act();
      });
    try {
      takingIt(() => router.route(event, files, cancelled.length > 0));
    } catch (error) {
      if (isOutage(error)) throw error;
      // One event that always fails must not block its chat.
      log.error({ err: error }, 'an event could not be handled');
      takingIt(() => router.apologise(event, error));
    }
  }

  #retry(chat: string, error: unknown): void {
    this.deps.log.error({ err: error }, 'the inbox could not be read or written');
    this.#pumpAt(chat, Date.now() + RETRY_MS);
  }

  #pumpAt(chat: string, at: number): void {
    this.deps.alarms.set(`inbox:${chat}`, at, () => this.#pump(chat));
  }
}
