// Messages that answer no callback, and the rate at which a chat may have them.
import type { Limits } from '../contract.ts';
import type { Connection } from './connection.ts';
import { RATE_OR_UNOPENED, Refusal, unopenedChat } from './errors.ts';

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
/** WeCom takes 30 a minute. The rest is for cards, which are two messages each. */
const FAST_PACE = { sends: 24, perMs: MINUTE_MS };
/** WeCom also allows only 1000 an hour. This pace applies after `MAX_FAST_SENDS` in an hour, and keeps within that. */
const SLOW_PACE = { sends: 12, perMs: MINUTE_MS };
const MAX_FAST_SENDS = 400;
/** Their waits add up to a minute, which is all that the shorter limit can need. */
const MAX_RATE_RETRIES = 2;

export class Pushes {
  /** The last hour's messages, oldest first. */
  #sent: { chat: string; at: number }[] = [];
  readonly #refusals = new Map<string, number>();

  constructor(private readonly connection: Connection) {}

  async push(chat: string, message: object): Promise<void> {
    const refusals = this.#refusals.get(chat) ?? 0;
    this.#refusals.delete(chat);
    try {
      await this.connection.request('aibot_send_msg', { chatid: chat, ...message });
      this.count(chat);
    } catch (error) {
      if (!(error instanceof Refusal && error.code === RATE_OR_UNOPENED)) throw error;
      if (refusals >= MAX_RATE_RETRIES) throw unopenedChat();
      this.#refusals.set(chat, refusals + 1);
      throw error;
    }
  }

  count(chat: string): void {
    const now = Date.now();
    this.#sent = [...this.#sent.filter(({ at }) => at > now - HOUR_MS), { chat, at: now }];
  }

  pace(chat: string): Limits['pace'] {
    return this.#sent.filter((each) => each.chat === chat).length < MAX_FAST_SENDS ? FAST_PACE : SLOW_PACE;
  }
}
