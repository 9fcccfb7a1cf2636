// How much anyone but an owner may send. What is over is refused before it is stored, fetched or paid for.

import type { InboundEvent } from '../../channels/contract.ts';
import { type Text, t } from '../../i18n/text.ts';
import { type Rate, RateLimiter } from '../../system/rate-limiter.ts';
import type { Core } from '../core.ts';
import { personId } from '../people.ts';

const MESSAGE_RATE: Rate = { limit: 30, windowMs: 60_000 };
const WARNING_RATE: Rate = { ...MESSAGE_RATE, limit: 1 };
const MAX_TEXT_LENGTH = 50_000;

const TOO_FAST = t(
  `That is over ${MESSAGE_RATE.limit} messages in a minute, so the rest are not read. Wait a minute, then send them again.`,
  `一分钟内的消息超过了 ${MESSAGE_RATE.limit} 条，多出的不会处理。请等一分钟再重发。`,
);
const TOO_LONG = t(
  `That is over ${MAX_TEXT_LENGTH} characters, so it was not read. Shorten it, or send it as a file.`,
  `这条消息超过了 ${MAX_TEXT_LENGTH} 个字符，没有处理。请缩短，或改用文件发送。`,
);

interface Sender {
  messages: RateLimiter;
  warnings: RateLimiter;
  /** The latest events that were admitted, so that one that is delivered again counts once. */
  eventIds: string[];
}

export class Throttle {
  /** Ordered by their latest admitted event, the oldest first. */
  readonly #senders = new Map<string, Sender>();

  constructor(private readonly deps: Pick<Core, 'people' | 'outbox'>) {}

  /** A guest is told why not. A stranger is not. */
  admits(event: InboundEvent): boolean {
    if (event.kind === 'message' && !event.addressed) return true;
    const person = this.deps.people.identify(event);
    if (person?.owner) return true;
    const refuse = (text?: Text): false => {
      if (person && text) this.deps.outbox.send(event.address, { text });
      return false;
    };
    this.#forgetIdleSenders();
    const id = personId(event);
    const sender = this.#senders.get(id) ?? { messages: new RateLimiter(), warnings: new RateLimiter(), eventIds: [] };
    if (!sender.eventIds.includes(event.id)) {
      if (!sender.messages.take(MESSAGE_RATE)) return refuse(sender.warnings.take(WARNING_RATE) ? TOO_FAST : undefined);
      sender.eventIds = [...sender.eventIds, event.id].slice(-MESSAGE_RATE.limit);
      this.#senders.delete(id);
      this.#senders.set(id, sender);
    }
    return event.kind === 'press' || event.text.length <= MAX_TEXT_LENGTH || refuse(TOO_LONG);
  }

  #forgetIdleSenders(): void {
    for (const [id, { messages }] of this.#senders) {
      if (messages.lastAt() + MESSAGE_RATE.windowMs > Date.now()) return;
      this.#senders.delete(id);
    }
  }
}
