// Turns Slack's envelopes into the core's events. A message is known by its conversation and `ts`, since a mention can
// come twice, as two kinds of event.
import type { Amendment, ChannelHost, InboundMessage, InboundPress, Received } from '../contract.ts';
import { unreadable } from '../kit/content.ts';
import type { Api } from './api.ts';
import { addressOf, type Chats, isPrivate } from './chats.ts';
import { fromMessage, fromSlashCommand } from './commands.ts';
import { contentOf, wordsOf } from './content.ts';
import { Lookups } from './lookups.ts';
import {
  type Envelope,
  type Message,
  messageEvent,
  messageIdOf,
  type Press,
  press,
  type SlashCommand,
  slashCommand,
  timeOf,
} from './payloads.ts';

const WRITTEN = [undefined, 'file_share', 'thread_broadcast', 'me_message'];
/** Slack's own lines about a conversation, such as that someone has joined or pinned a message. */
const NOTICE = /^(channel|group|bot|pinned|unpinned|reminder|assistant|message)_/;

export class Inbound {
  readonly #lookups: Lookups;
  /** Each event is stored after the one before it, however long its look-ups take. */
  #previous: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly api: Api,
    private readonly chats: Chats,
    private readonly host: Pick<ChannelHost, 'receive' | 'isCommand' | 'log'>,
  ) {
    this.#lookups = new Lookups(api, host.log);
  }

  /** Resolves once the event is on the disk, or is known not to be for the bot. */
  store(envelope: Envelope, botId: string): Promise<void> {
    const stored = Promise.all([this.#eventOf(envelope, botId), this.#previous]).then(
      ([event]) => event && this.host.receive([event]),
    );
    this.#previous = Promise.allSettled([this.#previous, stored]).then(() => {});
    return stored;
  }

  async #eventOf({ type, payload }: Envelope, botId: string): Promise<Received | undefined> {
    if (type === 'interactive') {
      const { data } = press.safeParse(payload);
      return data && this.#pressOf(data);
    }
    if (type === 'slash_commands') {
      const { data } = slashCommand.safeParse(payload);
      return data && this.#commandOf(data, botId);
    }
    const event = type === 'events_api' ? messageEvent.safeParse(payload).data?.event : undefined;
    return event && (amendmentOf(event, botId) ?? this.#messageOf(event, botId));
  }

  async #messageOf(event: Message, botId: string): Promise<InboundMessage | undefined> {
    const { channel, user, ts, thread_ts: root, subtype } = event;
    // The bot's own messages come back.
    if (!user || user === botId || event.bot_id || event.hidden || NOTICE.test(subtype ?? '')) return undefined;
    const direct = channel.startsWith('D');
    // In a channel, the answer to a new message starts a thread, which is then a session.
    const address = addressOf(channel, user, direct ? root : (root ?? ts));
    const speakers = this.chats.speakersAt(address);
    const isMention = event.type === 'app_mention' || event.text.includes(`<@${botId}>`);
    if (!direct && !isMention && !speakers.includes(user)) return undefined;

    const content = contentOf(event, botId);
    const isReadable = WRITTEN.includes(subtype) && (isMention || !!content.text || content.attachments.length > 0);
    const text = isReadable ? fromMessage(content.text, this.host.isCommand) : unreadable(subtype ?? 'unknown');
    // A command does not reach the model, so the thread's first message must still be quoted next time.
    const isCommand = this.host.isCommand(text);
    const joinsThread = root && root !== ts && !speakers.includes(user) && !isCommand;
    const [sender, quote] = await Promise.all([
      this.#lookups.sender(user),
      joinsThread ? this.#lookups.threadStart(channel, root, botId) : undefined,
    ]);
    if (!isCommand) this.chats.noteSpeaker(address, user);
    return {
      ...{ kind: 'message', id: messageIdOf(channel, ts), address, direct, sender },
      ...{ text, attachments: content.attachments, quote, addressed: true, moment: { time: timeOf(ts) } },
    };
  }

  async #pressOf({ user, channel, message, actions: [action] }: Press): Promise<InboundPress> {
    // A message that has replies names itself as its thread.
    const address = addressOf(channel.id, user.id, message.thread_ts === message.ts ? undefined : message.thread_ts);
    return {
      kind: 'press',
      id: `press:${user.id}:${action.action_ts}`,
      address,
      direct: isPrivate(address),
      sender: await this.#lookups.sender(user.id),
      command: action.value,
      messageId: messageIdOf(channel.id, message.ts),
      ref: channel.id,
    };
  }

  /** Typed in a private chat with someone else, it is answered in the person's chat with the bot. */
  async #commandOf({ text, user_id, channel_id, trigger_id }: SlashCommand, botId: string): Promise<InboundMessage> {
    const address = addressOf(channel_id, user_id);
    const moment = { time: this.api.now() };
    return {
      kind: 'message',
      id: `command:${trigger_id}`,
      address,
      direct: isPrivate(address),
      sender: await this.#lookups.sender(user_id),
      text: fromSlashCommand(wordsOf(text, botId), this.host.isCommand),
      attachments: [],
      addressed: true,
      moment,
    };
  }
}

/** Slack also reports a change when it adds a link's preview, and when it keeps a deleted message for its replies. */
function amendmentOf({ subtype, channel, deleted_ts, message }: Message, botId: string): Amendment | undefined {
  const about = (ts: string): Amendment => ({ kind: 'amendment', channel: 'slack', id: messageIdOf(channel, ts) });
  if (subtype === 'message_deleted' && deleted_ts) return about(deleted_ts);
  if (subtype !== 'message_changed' || !message) return undefined;
  if (message.subtype === 'tombstone') return about(message.ts);
  if (!message.edited || message.bot_id) return undefined;
  return { ...about(message.ts), text: contentOf(message, botId).text, editedAt: message.edited.ts };
}
