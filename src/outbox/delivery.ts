// Each chat gets its messages in order, one at a time. Nothing is marked as sent that was not accepted.
import { setImmediate } from 'node:timers/promises';
import type { Logger } from 'pino';
import { type Address, type Carrier, SendError } from '../channels/contract.ts';
import { textOf } from '../i18n/problem.ts';
import { type Text, t } from '../i18n/text.ts';
import type { Database } from '../store/database.ts';
import { isOutage } from '../store/faults.ts';
import type { Alarms } from '../system/alarms.ts';
import { type Backoff, backoffMs } from '../system/backoff.ts';
import { pack, withoutThread } from './address.ts';
import type { Chats } from './chats.ts';
import { hintOf, transmitHint } from './hints.ts';
import type { Outbox } from './outbox.ts';
import { Pace } from './pace.ts';
import { piecesOf } from './pieces.ts';
import { type Hold, type PendingMessage, Queue } from './queue.ts';
import { hasSendQuota, planRemarks } from './send-quota.ts';
import { settleUnshowable, transmit } from './transmit.ts';

const NEVER = Number.POSITIVE_INFINITY;
const BACKOFF: Backoff = { firstMs: 500, maxMs: 60_000 };
/** An error that is not a `SendError` is a bug, and must not block its chat for ever. */
const TRIES_AFTER_A_BUG = 3;
/**
 * A send is unconfirmed if it may have arrived. Each retry can make a duplicate, so after these they are a minute
 * apart.
 */
const QUICK_UNCONFIRMED_TRIES = 3;
/**
 * The send itself may be what breaks the connection. After this many tries it waits until the person writes, even if
 * the channel reconnects.
 */
const MAX_UNCONFIRMED_TRIES = 6;
/** About half a minute of an outage. */
const TRIES_BEFORE_FORWARDING = 6;
const NOT_CONFIGURED = t('It is not running. Check its part of the config.', '该渠道没有在运行，请检查它的配置。');

interface Dependencies {
  db: Database;
  outbox: Outbox;
  chats: Chats;
  alarms: Alarms;
  log: Logger;
  carrierFor(address: Address): Carrier | undefined;
  /** Whether a turn that answers in this chat has yet to end. */
  isBusy(address: Address): boolean;
  /** Something waits for a chat that cannot be reached for now. */
  onHeld(address: Address): void;
  /** Runs in the transaction that gives a message up. */
  onFailed(message: PendingMessage, reason: Text): void;
}

export class Delivery {
  readonly #queue: Queue;
  readonly #pace = new Pace();
  readonly #draining = new Map<string, Promise<void>>();
  /** Chats that were released during a send, whose refusal is then already out of date. */
  readonly #released = new Set<string>();
  /** The number of unconfirmed sends to each chat, since a send last succeeded or the person wrote. */
  readonly #unconfirmed = new Map<string, number>();
  #closed = false;

  constructor(private readonly deps: Dependencies) {
    this.#queue = new Queue(deps.db);
    deps.outbox.on('pending', (address) => this.wake(address));
  }

  wake(address: Address): void {
    const key = pack(address);
    if (this.#closed || this.#draining.has(key)) return;
    this.#draining.set(key, this.#drain(address, key));
  }

  /** Retries now, because the person wrote. Returns whether any message was held until they did. */
  release(address: Address): boolean {
    this.#unconfirmed.delete(pack(address));
    if (this.#draining.has(pack(address))) this.#released.add(pack(address));
    const hold = this.#queue.holdOn(address);
    if (hold) {
      this.#queue.liftHold(address);
      this.deps.db.afterCommit(() => this.wake(address));
    }
    const limits = this.deps.carrierFor(address)?.limits(address);
    const needsThem = (!!hold && hold.until === undefined) || limits?.sendsLeft !== undefined;
    return needsThem && this.#queue.hasWaiting(address);
  }

  releaseChannel(channel: string): void {
    for (const address of this.#queue.addresses().filter((each) => each.channel === channel)) {
      const key = pack(address);
      if ((this.#unconfirmed.get(key) ?? 0) >= MAX_UNCONFIRMED_TRIES) continue;
      if (this.#draining.has(key)) this.#released.add(key);
      this.#queue.liftHold(address);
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
    const { db, alarms, chats, isBusy, log } = this.deps;
    const later = (at: number): void => alarms.set(`outbox:${key}`, at, () => this.wake(address));
    try {
      // The turn that wrote a reply ends first, so that one flush serves both commits.
      await setImmediate();
      await db.durable();
      while (!this.#closed) {
        const next = this.#nextFor(address);
        if (typeof next === 'number') return Number.isFinite(next) ? later(next) : undefined;
        const { row, carrier, hold } = next;
        const hint = hintOf(row, carrier);
        if (hint) {
          const onFailure = (error: unknown): void => log.debug({ address }, `no ${hint}: ${textOf(error).en}`);
          await transmitHint(row, hint, carrier, this.#queue, { language: chats.language(address), onFailure });
          continue;
        }
        const hadSends = (carrier.limits(address).sendsLeft ?? 0) > 0;
        await db.durable();
        this.#released.delete(key);
        try {
          await transmit(row, carrier, this.#queue, {
            language: chats.language(address),
            moreIsComing: () => isBusy(address),
            onDoubt: (reason) => this.#handleDoubt(row, reason),
          });
          this.#unconfirmed.delete(key);
          if (hold) this.#queue.liftHold(address);
        } catch (error) {
          if (isOutage(error)) throw error;
          if (!this.#closed) this.#handleFailure(row, error, (hold?.attempts ?? 0) + 1, hadSends);
        }
      }
    } catch (error) {
      if (this.#closed) return;
      log.error({ err: error }, 'the outbox could not be read or written');
      later(Date.now() + 5000);
    } finally {
      this.#draining.delete(key);
      this.#released.delete(key);
    }
  }

  /** What to send now, or else when to look again. */
  #nextFor(address: Address): { row: PendingMessage; carrier: Carrier; hold?: Hold } | number {
    const carrier = this.deps.carrierFor(address);
    let row = this.#queue.next(address);
    while (row && carrier && settleUnshowable(row, carrier, this.#queue)) row = this.#queue.next(address);
    if (!row) return NEVER;
    const hold = this.#queue.holdOn(address);
    if (!carrier && !hold) this.#queue.hold(address, { firm: false, attempts: 0 }, NOT_CONFIGURED);
    if (hold && hold.attempts >= (hold.until === undefined ? 1 : TRIES_BEFORE_FORWARDING)) this.deps.onHeld(address);
    if (!carrier || (hold && hold.until === undefined)) return NEVER;
    const limits = carrier.limits(address);
    const isPaced = !hintOf(row, carrier);
    const dueAt = Math.max(row.dueAt, hold?.until ?? 0, isPaced ? this.#pace.freeAt(address, limits.pace) : 0);
    if (dueAt > Date.now()) return dueAt;
    if (row.message?.tone === 'remark' && !row.receipt && !row.rest && hasSendQuota(limits)) {
      // Turn revisions into remarks now. One that became a remark later would be merged ahead of earlier remarks.
      for (const update of this.#queue.briefs(address)) settleUnshowable(update, carrier, this.#queue);
      const freeAt = this.#pace.lastAt(address) + limits.progressGapMs;
      const language = this.deps.chats.language(address);
      const sendsFor = (text: string): number => piecesOf({ text }, language, carrier, limits).length;
      const plan = planRemarks(this.#queue.unsent(address), {
        limits,
        language,
        sendsFor,
        freeAt: freeAt > Date.now() ? freeAt : undefined,
      });
      this.#queue.applyRemarkPlan(address, plan);
      if (plan.waitUntil === undefined) return this.#nextFor(address);
      return Math.min(plan.waitUntil, this.#queue.nextDueAt(address) ?? NEVER);
    }
    if (isPaced) this.#pace.count(address, limits);
    return { row, carrier, hold };
  }

  #countUnconfirmed(address: Address): number {
    const count = (this.#unconfirmed.get(pack(address)) ?? 0) + 1;
    this.#unconfirmed.set(pack(address), count);
    return count;
  }

  /** Sending it here again would not help, but a copy in another app may. */
  #handleDoubt(row: PendingMessage, reason: Text): void {
    this.deps.log.warn({ address: row.address }, `perhaps not delivered: ${reason.en}`);
    this.#queue.noteDoubt(row, reason);
    this.deps.onHeld(row.address);
  }

  #handleFailure(row: PendingMessage, error: unknown, attempts: number, hadSends: boolean): void {
    const { db, log, onFailed } = this.deps;
    const known = error instanceof SendError ? error : undefined;
    const maxTries = known ? (known.maxTries ?? NEVER) : TRIES_AFTER_A_BUG;
    let failure = attempts < maxTries ? (known?.failure ?? 'retry') : 'permanent';
    const unconfirmed = known?.mayHaveArrived ? this.#countUnconfirmed(row.address) : 0;
    const mayBeItsFault =
      unconfirmed > 0 ? unconfirmed % QUICK_UNCONFIRMED_TRIES === 0 : failure === 'hold' && hadSends;
    if (unconfirmed >= MAX_UNCONFIRMED_TRIES) failure = 'hold';
    if (mayBeItsFault && this.#queue.noteRefusal(row)) failure = 'permanent';
    const reason = textOf(error);
    log.warn({ address: row.address, failure, attempts, err: known ? undefined : error }, `not sent: ${reason.en}`);
    if (failure === 'retry') {
      const backoff = unconfirmed < QUICK_UNCONFIRMED_TRIES ? backoffMs(BACKOFF, attempts - 1) : BACKOFF.maxMs;
      const wait = known?.retryAfterMs ?? backoff;
      const firm = known?.retryAfterMs !== undefined;
      this.#queue.hold(row.address, { until: Date.now() + wait, firm, attempts }, reason);
    } else if (failure === 'hold' || failure === 'sign-in') {
      if (!this.#released.has(pack(row.address))) this.#queue.hold(row.address, { firm: false, attempts }, reason);
    } else {
      this.#unconfirmed.delete(pack(row.address));
      db.transaction(() => {
        this.#queue.liftHold(row.address);
        if (!row.message || row.message.tone === 'progress') return this.#queue.drop(row);
        // An edit that fails, as when the person deleted the message, loses nothing that was not delivered.
        if (row.receipt) return this.#queue.sent(row, row.receipt, 0);
        if (failure === 'thread-gone' && row.address.thread !== undefined) return this.#moveToChat(row);
        this.#queue.failed(row, reason);
        onFailed(row, reason);
      });
    }
  }

  /** The row itself moves, so that a card can be answered in words where it is shown. */
  #moveToChat(row: PendingMessage): void {
    const chat = withoutThread(row.address);
    this.deps.chats.inheritFrom(row.address);
    this.#queue.move(row, chat);
    this.deps.db.afterCommit(() => this.wake(chat));
  }
}
