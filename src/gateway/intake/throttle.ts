// How much anyone but an owner may send. What is over is refused before it is stored, fetched or paid for.
import type { InboundEvent } from '../../channels/contract.ts';
import { type Text, t } from '../../i18n/text.ts';
import type { Outbox } from '../../outbox/outbox.ts';
import { type People, personId } from '../people.ts';

const WINDOW_MS = 60_000;
const MAX_EACH = 30;
const LONGEST_TEXT = 50_000;

const TOO_FAST = t(
  `That is over ${MAX_EACH} messages in a minute, so the rest are not read. Wait a minute, then send them again.`,
  `一分钟内的消息超过了 ${MAX_EACH} 条，多出的不会处理。请等一分钟再重发。`,
);
const TOO_LONG = t(
  `That is over ${LONGEST_TEXT} characters, so it was not read. Shorten it, or send it as a file.`,
  `这条消息超过了 ${LONGEST_TEXT} 个字符，没有处理。请缩短，或改用文件发送。`,
);

export class Throttle {
  /** By id, so that an event that is delivered again counts once. */
  readonly #counted = new Map<string, Set<string>>();
  readonly #warned = new Set<string>();
  #since = performance.now();

  constructor(private readonly deps: { people: Pick<People, 'identify'>; outbox: Pick<Outbox, 'send'> }) {}

  /** A guest is told why not. A stranger is not. */
  admits(event: InboundEvent): boolean {
    if (event.kind === 'message' && !event.addressed) return true;
    const person = this.deps.people.identify(event);
    if (person?.owner) return true;
    const refuse = (text?: Text): false => {
      if (person && text) this.deps.outbox.send(event.address, { text });
      return false;
    };
    const who = personId(event);
    if (!this.#counts(who, event.id)) {
      const isFirst = !this.#warned.has(who);
      this.#warned.add(who);
      return refuse(isFirst ? TOO_FAST : undefined);
    }
    return event.kind === 'press' || event.text.length <= LONGEST_TEXT || refuse(TOO_LONG);
  }

  #counts(who: string, eventId: string): boolean {
    if (performance.now() - this.#since >= WINDOW_MS) {
      this.#since = performance.now();
      this.#counted.clear();
      this.#warned.clear();
    }
    const ids = this.#counted.get(who) ?? new Set();
    if (ids.size < MAX_EACH) this.#counted.set(who, ids.add(eventId));
    return ids.has(eventId);
  }
}
