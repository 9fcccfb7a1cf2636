// Each chat gets its messages in order, one at a time. Nothing is marked as sent that was not accepted.
import type { Logger } from 'pino';
import { type Address, type Carrier, type Part, type Receipt, SendError } from '../channels/contract.ts';
import { size } from '../i18n/format.ts';
import { textOf } from '../i18n/problem.ts';
import { type Text, t } from '../i18n/text.ts';
import type { Database } from '../store/database.ts';
import type { Alarms } from '../system/alarms.ts';
import { imageFormat } from '../system/images.ts';
import { pack } from './address.ts';
import type { Chats } from './chats.ts';
import type { Outbox } from './outbox.ts';
import { Pace } from './pace.ts';
import { piecesOf, renditions } from './pieces.ts';
import { type Hold, type Pending, Queue } from './queue.ts';

const LONGEST_BACKOFF_MS = 60_000;
/** An error outside the channels' vocabulary is a bug, and must not block its chat for ever. */
const TRIES_AFTER_A_BUG = 3;
const NOT_CONFIGURED = t('It is not running. Check its part of the config.', '该渠道没有在运行，请检查它的配置。');

interface Dependencies {
  db: Database;
  outbox: Outbox;
  chats: Chats;
  alarms: Alarms;
  log: Logger;
  carrierFor(address: Address): Carrier | undefined;
  /** Runs in the transaction that gives a message up. */
  onFailed(message: Pending, reason: Text): void;
}

export class Delivery {
  readonly #queue: Queue;
  readonly #pace = new Pace();
  readonly #draining = new Map<string, Promise<void>>();
  #closed = false;

  constructor(private readonly deps: Dependencies) {
    this.#queue = new Queue(deps.db);
    deps.outbox.onPending = (address) => this.wake(address);
  }

  wake(address: Address): void {
    const key = pack(address);
    if (this.#closed || this.#draining.has(key)) return;
    this.#draining.set(key, this.#drain(address, key));
  }

  /** Tries again now, because the person wrote or the channel is back. */
  release(address: Address): void {
    if (!this.#queue.holdOn(address)) return;
    this.#queue.lift(address);
    this.deps.db.afterCommit(() => this.wake(address));
  }

  releaseChannel(channel: string): void {
    for (const address of this.#queue.addresses().filter((each) => each.channel === channel)) {
      this.#queue.lift(address);
      this.wake(address);
    }
  }

  /** Resolves when everything that can go now has gone, to one address or to all. */
  async idle(address?: Address): Promise<void> {
    if (address) return this.#draining.get(pack(address));
    while (this.#draining.size > 0) await Promise.all(this.#draining.values());
  }

  close(): void {
    this.#closed = true;
  }

  async #drain(address: Address, key: string): Promise<void> {
    const later = (at: number): void => this.deps.alarms.set(`outbox:${key}`, at, () => this.wake(address));
    try {
      for (await this.deps.db.durable(); !this.#closed; ) {
        const row = this.#queue.next(address);
        if (!row) return;
        const hold = this.#queue.holdOn(address);
        if (hold && hold.until === undefined) return;
        const carrier = this.deps.carrierFor(address);
        if (!carrier) return this.#queue.hold(address, { firm: false, attempts: 0 }, NOT_CONFIGURED);
        const { pace } = carrier.limits(address);
        const dueAt = Math.max(row.dueAt, hold?.until ?? 0, this.#pace.freeAt(address, pace));
        if (dueAt > Date.now()) return later(dueAt);
        this.#pace.count(address, pace);
        await this.deps.db.durable();
        await this.#attempt(row, carrier, hold);
      }
    } catch (error) {
      if (this.#closed) return;
      this.deps.log.error({ err: error }, 'the outbox could not be read or written');
      later(Date.now() + 5000);
    } finally {
      this.#draining.delete(key);
    }
  }

  async #attempt(row: Pending, carrier: Carrier, hold: Hold | undefined): Promise<void> {
    try {
      await this.#deliverNextPart(row, carrier);
      if (hold) this.#queue.lift(row.address);
    } catch (error) {
      if (!this.#closed) this.#setBack(row, error, (hold?.attempts ?? 0) + 1);
    }
  }

  async #deliverNextPart(row: Pending, carrier: Carrier): Promise<void> {
    const { address, message, receipt } = row;
    const limits = carrier.limits(address);
    if (!message || (message.tone === 'progress' && !carrier.edit)) {
      if (receipt) await carrier.remove?.(address, receipt.messageId);
      return this.#queue.drop(row);
    }
    const done = (accepted: Receipt): void =>
      this.#queue.sent(row, accepted, message.tone === 'progress' ? Date.now() + limits.progressGapMs : 0);
    const send = (part: Part, left: number): Promise<Receipt> =>
      carrier.send(address, part, `${row.createdAt.toString(36)}-${row.id}-${row.revision}-${left}`);

    if (row.file) return done(await send(filePart(String(message.text), row.file, limits.fileBytes), 0));
    const pieces = row.rest ?? piecesOf(message, this.deps.chats.language(address), carrier, limits);
    const piece = receipt ? pieces.at(-1) : pieces[0];
    if (!piece) return this.#queue.drop(row);
    if (receipt) {
      await firstAccepted(renditions(piece), async (part) => {
        if (part.kind === 'text') await carrier.edit?.(address, receipt.messageId, part);
      });
      return done(receipt);
    }
    const rest = pieces.slice(1);
    const accepted = await firstAccepted(renditions(piece), (part) => send(part, rest.length));
    return rest.length > 0 ? this.#queue.sentSome(row, rest) : done(accepted);
  }

  #setBack(row: Pending, error: unknown, attempts: number): void {
    const { db, log, onFailed } = this.deps;
    const known = error instanceof SendError ? error : undefined;
    const failure = known?.failure ?? (attempts < TRIES_AFTER_A_BUG ? 'retry' : 'permanent');
    const reason = textOf(error);
    log.warn({ address: row.address, failure, attempts, err: known ? undefined : error }, `not sent: ${reason.en}`);
    if (failure === 'retry') {
      const wait = known?.retryAfterMs ?? Math.min(LONGEST_BACKOFF_MS, 500 * 2 ** (attempts - 1));
      const firm = known?.retryAfterMs !== undefined;
      this.#queue.hold(row.address, { until: Date.now() + wait, firm, attempts }, reason);
    } else if (failure === 'hold' || failure === 'sign-in') {
      this.#queue.hold(row.address, { firm: false, attempts }, reason);
    } else {
      db.transaction(() => {
        this.#queue.lift(row.address);
        if (!row.message || row.message.tone === 'progress') return this.#queue.drop(row);
        // An edit that fails, as when the person deleted the message, loses nothing that was not delivered.
        if (row.receipt) return this.#queue.sent(row, row.receipt, 0);
        this.#queue.failed(row, reason);
        onFailed(row, reason);
      });
    }
  }
}

function filePart(name: string, data: Buffer, most: number): Part {
  if (data.length <= most) return { kind: 'file', name, data, image: imageFormat(data) !== undefined };
  throw new SendError(
    'permanent',
    t(
      `${name} is ${size(data.length)}, and this app takes files of up to ${size(most)}.`,
      `${name} 有 ${size(data.length)}，而这个应用最多只能发送 ${size(most)} 的文件。`,
    ),
  );
}

/** Steps down to a plainer part when the platform refuses its markup, or refuses one that has buttons. */
async function firstAccepted<Result>(parts: Part[], send: (part: Part) => Promise<Result>): Promise<Result> {
  let refusal: unknown;
  for (const part of parts) {
    try {
      return await send(part);
    } catch (error) {
      const failure = error instanceof SendError ? error.failure : undefined;
      if (failure !== 'format' && !(failure === 'permanent' && part.kind === 'text' && part.buttons)) throw error;
      refusal = error;
    }
  }
  throw refusal;
}
