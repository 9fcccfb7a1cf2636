// The live check's line to one owner. It sends past the outbox, whose retries and plainer forms would hide a refusal.
import { randomUUID } from 'node:crypto';
import {
  type Address,
  type Channel,
  type InboundEvent,
  type Part,
  type Receipt,
  SendError,
} from '../../channels/contract.ts';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { pack } from '../../outbox/address.ts';
import { Pace } from '../../outbox/pace.ts';
import { retry } from '../../system/backoff.ts';
import { pause } from '../../system/pause.ts';
import type { Core } from '../core.ts';

const CONNECT_WITHIN_MS = 20_000;
const ANSWER_WITHIN_MS = 180_000;
const RETRY_DELAYS_MS = [1000, 3000];
const MAX_RETRY_DELAY_MS = 15_000;
const NOT_CONNECTED = t('It did not connect in time.', '没能及时连上。');

interface Wait {
  wanted(event: InboundEvent): boolean;
  end(event?: InboundEvent): void;
}

function retryDelay(error: unknown, retries: number): number | undefined {
  const delayMs = RETRY_DELAYS_MS[retries];
  if (!delayMs || !(error instanceof SendError) || error.failure !== 'retry') return undefined;
  return Math.min(error.retryAfterMs ?? delayMs, MAX_RETRY_DELAY_MS);
}

export class Conversation {
  /** The private chat of the first event that was taken. */
  #address: Address | undefined;
  #wait: Wait | undefined;
  readonly #pace = new Pace();

  constructor(
    private readonly deps: Pick<Core, 'channels' | 'people'>,
    private readonly name: string,
    readonly signal: AbortSignal,
  ) {
    signal.addEventListener('abort', () => this.skip());
  }

  get channel(): Channel {
    const channel = this.deps.channels.get(this.name);
    if (!channel) throw new Problem(NOT_CONNECTED);
    return channel;
  }

  get address(): Address {
    if (!this.#address) throw new Error('No owner has written yet');
    return this.#address;
  }

  async connected(): Promise<void> {
    for (const began = Date.now(); Date.now() - began < CONNECT_WITHIN_MS; await pause(100, this.signal)) {
      this.signal.throwIfAborted();
      const health = this.deps.channels.health().get(this.name);
      if (health?.state === 'up') return;
      if (health?.state === 'down') throw new Problem(health.reason);
    }
    throw new Problem(NOT_CONNECTED);
  }

  /** Resolves to the owner's next event that is `wanted`, or to nothing after a timeout or a `skip`. */
  next(wanted: Wait['wanted']): Promise<InboundEvent | undefined> {
    this.skip();
    this.signal.throwIfAborted();
    return new Promise((resolve) => {
      const timer = setTimeout(() => this.skip(), ANSWER_WITHIN_MS);
      const end = (event?: InboundEvent): void => {
        clearTimeout(timer);
        this.#wait = undefined;
        resolve(event);
      };
      this.#wait = { wanted, end };
    });
  }

  skip(): void {
    this.#wait?.end();
  }

  /** Returns whether the event was for the check. */
  take(event: InboundEvent): boolean {
    const { address, direct } = event;
    const isHere = this.#address ? pack(address) === pack(this.#address) : direct && address.channel === this.name;
    if (!isHere || !this.#wait?.wanted(event) || !this.deps.people.identify(event)?.owner) return false;
    this.#address = address;
    this.#wait.end(event);
    return true;
  }

  send(part: Part): Promise<Receipt> {
    const key = `check-${randomUUID()}`;
    return this.withRetries(async () => {
      const { channel, address } = this;
      const limits = channel.limits(address);
      await pause(Math.max(0, this.#pace.freeAt(address, limits.pace) - Date.now()), this.signal);
      this.signal.throwIfAborted();
      this.#pace.count(address, limits);
      return channel.send(address, part, key);
    });
  }

  withRetries<Result>(attempt: () => Promise<Result>): Promise<Result> {
    return retry(attempt, retryDelay, this.signal);
  }
}
