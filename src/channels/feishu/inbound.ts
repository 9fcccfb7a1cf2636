// Turns Feishu's events into the core's. A message is known by its own id, since a repeat may have a new event id.

import type { ChannelHost, InboundMessage, InboundPress } from '../contract.ts';
import { contentOf } from './content.ts';
import { type Lookups, MERGED } from './lookups.ts';
import type { Message, Press } from './payloads.ts';
import { type RecentIds, recentIds } from './recent-ids.ts';

export class Inbound {
  /** The pairs of thread and sender for which the thread's first message has already been quoted. */
  readonly #introduced: RecentIds;
  /** Each message is stored after the one before it, however long its look-ups take. */
  #previous: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly host: Pick<ChannelHost, 'receive' | 'state'>,
    private readonly lookups: Lookups,
    private readonly sent: RecentIds,
  ) {
    this.#introduced = recentIds(host.state, 'threads');
  }

  /** Resolves once the message is on the disk, or is known not to be for the bot. */
  storeMessage(event: Message, botId: string): Promise<void> {
    const stored = Promise.all([this.#messageOf(event, botId), this.#previous]).then(async ([message]) => {
      if (!message) return;
      await this.host.receive([message]);
      const { thread } = message.address;
      // A command does not reach the model, so the thread's first message must still be quoted next time.
      if (thread && !/^[/／]/.test(message.text)) this.#introduced.set(`${thread} ${message.sender.id}`, '');
    });
    this.#previous = Promise.allSettled([this.#previous, stored]).then(() => {});
    return stored;
  }

  /** Waits for the messages before it, one of which it may recall. */
  async storeRecall(id: string): Promise<void> {
    await this.#previous;
    await this.host.receive([{ kind: 'amendment', channel: 'feishu', id }]);
  }

  storePress({ operator, action, context }: Press, eventId: string): Promise<void> {
    const { command, direct, thread } = action.value;
    const press: InboundPress = {
      kind: 'press',
      id: `press:${eventId}`,
      address: { channel: 'feishu', chat: direct ? operator.open_id : context.open_chat_id, thread },
      direct,
      sender: { id: operator.open_id, name: this.lookups.knownName(operator.open_id) },
      command,
      messageId: context.open_message_id,
      ref: eventId,
    };
    return this.host.receive([press]);
  }

  async #messageOf({ sender, message }: Message, botId: string): Promise<InboundMessage | undefined> {
    const { message_id: id, message_type: type, content, parent_id: parent } = message;
    const from = sender.sender_id.open_id;
    const direct = message.chat_type === 'p2p';
    const named = message.mentions ?? [];
    const addressed = direct || named.some((each) => each.id?.open_id === botId) || this.sent.has(parent ?? '');
    if (sender.sender_type !== 'user' || !addressed) return undefined;

    // Outside a thread, `root_id` only names a chain of replies. Inside one, every message replies to the first.
    const thread = message.thread_id ? message.root_id || id : undefined;
    const quoted = parent === thread && this.#introduced.has(`${thread} ${from}`) ? undefined : parent;
    const [name, quote, record] = await Promise.all([
      this.lookups.name(from),
      quoted ? this.lookups.quote(quoted) : undefined,
      type === MERGED ? this.lookups.forwarded(id) : undefined,
    ]);
    const mentions = new Map(named.map((each) => [each.key, each.id?.open_id === botId ? '' : `@${each.name}`]));
    return {
      kind: 'message',
      id,
      address: { channel: 'feishu', chat: direct ? from : message.chat_id, thread },
      direct,
      sender: { id: from, name },
      ...(record ?? contentOf({ id, type, content, mentions })),
      quote,
      addressed,
      moment: { time: message.create_time },
    };
  }
}
