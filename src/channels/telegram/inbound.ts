// Turns updates into the core's events. Their ids name the bot and the message, never the update:
// another token, or a quiet week, starts the updates' numbering again.
import type { Address, Amendment, Content, InboundMessage, InboundPress, Received, Sender } from '../contract.ts';
import { forwarded, unreadable } from '../kit/content.ts';
import { type Chats, messageIdOf } from './chats.ts';
import { attachmentsOf, fullName, isBotName, mentionsBot, wordsOf } from './content.ts';
import type { Bot, Message, MessageOrigin, Press, Stop, Update, User } from './payloads.ts';
import { noteTopic } from './topics.ts';

/** Apps cut a long paste at a break somewhere before 4096, and do not mark the pieces. */
const PASTE_PIECE_LENGTH = 3500;
const COMMAND = /^([/／]\w+)(?:@(\w+))?(?=\s|$)/;
/** The fields of messages that Telegram writes by itself. */
const SERVICE =
  /^(?:(?:new|left|delete)_chat_|chat_|(?:general_)?forum_topic_|video_chat_|migrate_|community_|suggested_post_|poll_option_|checklist_tasks_|giveaway_c|pinned_message|connected_website|write_access_allowed|boost_added|proximity_alert)|_(?:created|changed|shared|payment)$/;
const UNREAD_KINDS = ['game', 'paid_media', 'invoice', 'giveaway', 'gift', 'unique_gift', 'live_photo'];

/** Returns nothing for what no person said to the bot, such as a notice that someone joined. */
export function eventOf(update: Update, bot: Bot, chats: Chats): Received | undefined {
  const { message, edited_message, callback_query, stopped_message_generation: stop } = update;
  if (stop) return stopOf(stop, bot, chats);
  if (message) noteTopic(message, chats);
  if (edited_message) return editOf(edited_message, bot, chats);
  if (callback_query) return pressOf(callback_query, bot, chats);
  if (message?.migrate_to_chat_id) chats.migrated(message.chat.id, message.migrate_to_chat_id);
  if (message?.migrate_from_chat_id) chats.migrated(message.migrate_from_chat_id, message.chat.id);
  return message && messageOf(message, bot, chats);
}

function origin(
  message: MessageOrigin,
  user: User,
  chats: Chats,
): { address: Address; direct: boolean; sender: Sender } {
  // Outside a topic, `message_thread_id` only names a chain of replies.
  const topic = message.is_topic_message ? message.message_thread_id : undefined;
  return {
    address: chats.addressOf(message.chat.id, topic),
    direct: message.chat.type === 'private',
    sender: { id: String(user.id), name: fullName(user) || String(user.id), language: user.language_code },
  };
}

function pressOf({ id, from, message, data }: Press, bot: Bot, chats: Chats): InboundPress {
  const source = origin(message, from, chats);
  const messageId = messageIdOf(source.address, message.chat.id, message.message_id);
  return { kind: 'press', id: `${bot.id}:press:${id}`, ...source, command: data, messageId, ref: id };
}

/** A draft's Stop button is /stop. It names no sender, but a draft is shown only in a private chat, which is a person. */
function stopOf({ chat, message_thread_id, draft_id }: Stop, bot: Bot, chats: Chats): InboundMessage {
  return {
    kind: 'message',
    id: `${bot.id}:${chat.id}:stop:${draft_id}`,
    address: chats.addressOf(chat.id, message_thread_id),
    direct: true,
    sender: { id: String(chat.id), name: fullName(chat) || String(chat.id) },
    text: '/stop',
    attachments: [],
    addressed: true,
    moment: { time: Date.now() },
  };
}

/** A live location is edited every few seconds, which is no correction. */
function editOf(message: Message, bot: Bot, chats: Chats): Amendment | undefined {
  const edited = message.location ? undefined : messageOf(message, bot, chats);
  const editedAt = String(message.edit_date);
  return edited && { kind: 'amendment', channel: 'telegram', id: edited.id, text: edited.text, editedAt };
}

function messageOf(message: Message, bot: Bot, chats: Chats): InboundMessage | undefined {
  // A channel or an anonymous admin writes under a stand-in account that they all share.
  if (!message.from || message.from.is_bot || message.sender_chat) return undefined;
  const words = wordsOf(message, bot);
  const attachments = attachmentsOf(message);
  const mentioned = mentionsBot(message, bot);
  const isEmpty = !words && !mentioned && attachments.length === 0;
  if (isEmpty && Object.keys(message).some((field) => SERVICE.test(field))) return undefined;

  const source = origin(message, message.from, chats);
  const text = withForwardNote(
    isEmpty ? unreadable(UNREAD_KINDS.find((kind) => kind in message) ?? 'unknown') : words,
    message,
  );
  const [command, name = '', recipient] = COMMAND.exec(text) ?? [];
  const ownCommand = command !== undefined && (recipient === undefined || isBotName(recipient, bot));
  const repliesToBot = repliedTo(message)?.from?.id === bot.id;
  return {
    kind: 'message',
    id: `${bot.id}:${message.chat.id}:${message.message_id}`,
    ...source,
    text: ownCommand ? name + text.slice(command.length) : text,
    attachments,
    quote: quoteOf(message, bot),
    addressed: source.direct || (command ? ownCommand : mentioned || repliesToBot),
    partial: message.media_group_id !== undefined || (message.text ?? '').length >= PASTE_PIECE_LENGTH,
    moment: { order: message.message_id, time: message.date * 1000 },
  };
}

/** Forwarded words are someone else's, so a forwarded `yes` or `/mode` must not read as the sender's own. */
function withForwardNote(words: string, { forward_origin: from, via_bot }: Message): string {
  if (!from) return via_bot ? forwarded(`from @${via_bot.username}`, words) : words;
  const author = from.sender_user ? fullName(from.sender_user) : from.sender_user_name;
  return forwarded(`from ${author ?? (from.sender_chat ?? from.chat)?.title ?? 'someone'}`, words);
}

/** In a topic, a message that answers nothing is marked as a reply to the topic's opening. */
function repliedTo({ reply_to_message: original }: Message): Message['reply_to_message'] {
  return original?.forum_topic_created ? undefined : original;
}

function quoteOf(message: Message, bot: Bot): Content | undefined {
  const original = repliedTo(message) ?? message.external_reply ?? {};
  const quote = { text: message.quote?.text ?? wordsOf(original, bot), attachments: attachmentsOf(original) };
  return quote.text || quote.attachments.length > 0 ? quote : undefined;
}
