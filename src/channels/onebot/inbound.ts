// Turns messages into the core's events. A quote or a transcript takes a further action, which holds up only its own chat.

import { z } from 'zod';
import { messageOf } from '../../i18n/problem.ts';
import type { ChannelHost, Content, InboundMessage } from '../contract.ts';
import { QUOTE_MISSING, transcript } from '../kit/content.ts';
import { StoredMap } from '../kit/stored-map.ts';
import { type Call, DEADLINE_MS } from './actions.ts';
import { addressOf, chatOf } from './chats.ts';
import { mentions, wordsOf } from './content.ts';
import { attachmentsOf } from './files.ts';
import { type Message, type Notice, type StoredMessage, storedMessage } from './payloads.ts';
import { Pending } from './pending.ts';

const TRANSCRIPT_DEADLINE_MS = 15_000;
const RECALLS = ['friend_recall', 'group_recall'];
const MAX_RECALLABLE = 100;
/** QQ has no `/command@bot`, and its groups are full of other bots. Only a command that names a card is surely ours. */
const ANSWERS_A_CARD = /^[/／](approve|always|allow|deny|edit|answer|again)\s+[a-z\d]+(\s|$)/i;

/** Leaves out the account's own messages, anonymous ones and system notices. */
function isFromPerson({ user_id, self_id, sub_type }: Message): boolean {
  return user_id !== self_id && sub_type !== 'anonymous' && sub_type !== 'notice';
}

/** Without a look-up, which may show that it replies to the account. */
function isSurelyForUs({ message_type, message: segments, self_id: account }: Message): boolean {
  return message_type === 'private' || mentions(segments, account) || ANSWERS_A_CARD.test(wordsOf(segments, account));
}

function needsLookUp({ message: segments }: Message): boolean {
  return segments.some(({ type }) => type === 'reply') || attachmentsOf(segments).some(({ kind }) => kind === 'voice');
}

/** Ids are only 32 bits, so a look-up can find some other chat's message. */
function isInSameChat(found: StoredMessage, message: Message): boolean {
  if (found.message_type !== message.message_type) return false;
  if (message.message_type === 'group') return (found.group_id ?? message.group_id) === message.group_id;
  return [message.user_id, message.self_id].includes(found.sender.user_id);
}

export class Inbound {
  /** For each chat with messages on their way to the core, the last of them. */
  readonly #latest = new Map<string, Promise<void>>();
  readonly #pending: Pending;
  /** A recall names only the message's number. QQ allows one for two minutes, so these are not stored. */
  readonly #eventIds = new StoredMap(new Map(), 'ids', z.string(), MAX_RECALLABLE);

  constructor(
    private readonly call: Call,
    private readonly host: Pick<ChannelHost, 'receive' | 'state' | 'log'>,
  ) {
    this.#pending = new Pending(host);
  }

  /** Takes up what a crash interrupted. Call it when a link opens, before its first message. */
  resume(): void {
    for (const message of this.#pending.recover()) this.take(message);
  }

  /** Returns at once. Look-ups run side by side, and each chat's events still reach the core in order. */
  take(message: Message): void {
    if (!isFromPerson(message)) return;
    const { chat } = addressOf(message);
    if (isSurelyForUs(message) && (needsLookUp(message) || this.#latest.has(chat))) this.#pending.add(message);
    const event = this.#eventOf(message);
    this.#inTurn(
      chat,
      Promise.all([event, this.#latest.get(chat)]).then(async ([found]) => {
        if (found) {
          this.#eventIds.set(`${chat} ${message.message_id}`, found.id);
          await this.host.receive([found]);
        }
        this.#pending.remove(message);
      }),
    );
  }

  takeNotice(notice: Notice): void {
    const chat = chatOf(notice);
    if (!chat || !RECALLS.includes(notice.notice_type ?? '')) return;
    this.#inTurn(
      chat,
      Promise.resolve(this.#latest.get(chat)).then(async () => {
        const id = this.#eventIds.get(`${chat} ${notice.message_id}`);
        if (id) await this.host.receive([{ kind: 'amendment', channel: 'onebot', id }]);
      }),
    );
  }

  #inTurn(chat: string, storing: Promise<void>): void {
    const stored: Promise<void> = storing
      .catch((error: unknown) => this.host.log.error({ err: error }, 'a message could not be stored'))
      .finally(() => this.#latest.get(chat) === stored && this.#latest.delete(chat));
    this.#latest.set(chat, stored);
  }

  /** Resolves when all that was taken is stored. */
  async idle(): Promise<void> {
    await Promise.all(this.#latest.values());
  }

  /**
   * Returns undefined for a group message that is not for the bot. A real account receives all of them, and none may be
   * stored.
   */
  async #eventOf(message: Message): Promise<InboundMessage | undefined> {
    const { self_id: account, user_id: person, message: segments, sender, time } = message;
    const direct = message.message_type === 'private';
    const quotedId = segments.find(({ type }) => type === 'reply')?.data.id;
    const quoted = quotedId ? await this.#quoted(quotedId, message) : undefined;
    const called = mentions(segments, account) || quoted?.sender.user_id === account;
    if (!called && !isSurelyForUs(message)) return undefined;

    const content = await this.#contentOf(message, account);
    if (!content.text && content.attachments.length === 0 && !called && !quotedId) return undefined;
    const address = addressOf(message);
    return {
      kind: 'message',
      // A 32-bit id comes round again, but not in the same chat and the same second.
      id: [account, address.chat, time, message.message_id].join(':'),
      address,
      direct,
      sender: { id: person, name: sender.card || sender.nickname || person },
      ...content,
      quote: quoted ? await this.#contentOf(quoted, account) : quotedId ? QUOTE_MISSING : undefined,
      addressed: true,
      moment: { time: time * 1000 },
    };
  }

  async #quoted(id: string, message: Message): Promise<StoredMessage | undefined> {
    const found = await this.#lookUp('get_msg', id, storedMessage, DEADLINE_MS.lookUp);
    return found && isInSameChat(found, message) ? found : undefined;
  }

  async #contentOf({ message_id, message: segments }: Message | StoredMessage, account: string): Promise<Content> {
    const attachments = attachmentsOf(segments);
    const heard = attachments.some(({ kind }) => kind === 'voice')
      ? await this.#lookUp('fetch_ptt_text', message_id, z.object({ text: z.string().trim() }), TRANSCRIPT_DEADLINE_MS)
      : undefined;
    if (!heard?.text) return { text: wordsOf(segments, account), attachments };
    return { text: transcript(heard.text), attachments: attachments.filter(({ kind }) => kind !== 'voice') };
  }

  /** The client never sends a message again, so a message is passed on even if its look-up fails. */
  #lookUp<Data>(action: string, id: string, shape: z.ZodType<Data>, deadlineMs: number): Promise<Data | undefined> {
    return this.call(action, { message_id: Number(id) }, shape, deadlineMs).catch((error: unknown) => {
      this.host.log.info(`went on without ${action}: ${messageOf(error)}`);
      return undefined;
    });
  }
}
