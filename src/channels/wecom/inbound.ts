// WeCom's callbacks as events.

import type { Logger } from 'pino';
import type { InboundEvent, Moment } from '../contract.ts';
import { contentOf, withoutMention } from './content.ts';
import { callbackSchema } from './payloads.ts';

/** How long a message that carries no time may have been on its way. */
const TRANSIT_MS = 2000;
const LAGS_KEPT = 8;

export class Inbound {
  /** By how much the latest messages arrived after their own time. Below zero, this machine's clock is behind. */
  #lags: number[] = [];

  constructor(private readonly log: Logger) {}

  eventOf(body: unknown, requestId: string): InboundEvent | undefined {
    const { data, error } = callbackSchema.safeParse(body);
    if (!data) {
      this.log.warn({ at: error.issues.map(({ path }) => path.join('.')) }, 'a malformed callback was skipped');
      return undefined;
    }
    const { userid } = data.from;
    const group = data.chattype === 'single' ? undefined : data.chatid;
    const base = {
      id: data.msgid,
      address: { channel: 'wecom', chat: group || userid },
      direct: !group,
      sender: { id: userid, name: userid },
    };
    if (data.event) {
      const { event_key: command, task_id: messageId } = data.event.template_card_event ?? data.event;
      if (data.event.eventtype !== 'template_card_event' || !command?.startsWith('/')) return undefined;
      return { ...base, kind: 'press', command, messageId, ref: requestId };
    }
    const { text, attachments } = contentOf(data);
    return {
      ...base,
      kind: 'message',
      text: group ? withoutMention(text) : text,
      attachments,
      quote: data.quote && contentOf(data.quote),
      // In a group, WeCom hands over only what mentions the bot.
      addressed: true,
      moment: this.#writtenAt(data.create_time),
    };
  }

  /**
   * An acknowledgement has no time, so a receipt uses this machine's clock, and a message's time must use it too. The
   * estimate is on the early side: it is better that a `y` must be repeated than that it approves an unseen card.
   */
  #writtenAt(seconds: number | undefined): Moment {
    if (seconds === undefined) return { time: Date.now() - TRANSIT_MS };
    this.#lags = [...this.#lags, Date.now() - seconds * 1000].slice(-LAGS_KEPT);
    return { time: seconds * 1000 + Math.min(0, ...this.#lags) };
  }
}
