// Discord's messages and interactions as the core's events. Pure. The bracketed notes are for the model.
import type { Address, Amendment, Attachment, ChannelHost, InboundEvent, InboundMessage, Sender } from '../contract.ts';
import { unreadable } from '../kit/content.ts';
import { type Body, CHANNEL, type Interaction, type Message, timeOf, type User } from './payloads.ts';

/** An ordinary message and a reply. The rest are notices, such as that of a pin. */
const WRITTEN_TYPES = [0, 19];
const VOICE_FLAG = 8192;
const EXTENSION = /\.\w+$/;
const PASTE = '[The message was too long for Discord, which attached it as message.txt. Read that as the message.]';

const WORDS_HIDDEN =
  "[The person mentioned the bot's role, so Discord hid their words. Ask them to mention the bot itself, not the role.]";

/** The bot's id, and that of its own role in the message's server. The app offers both under the same name. */
export interface Self {
  id: string;
  role?: string;
}

function mentionsBot({ mentions }: Message, bot: Self): boolean {
  return mentions.some(({ id }) => id === bot.id);
}

function mentionsRole({ mention_roles }: Message, bot: Self): boolean {
  return mention_roles.some((id) => id === bot.role);
}

/** Whether a person said it to the bot. Other talk in a server is never stored. */
export function isForBot(message: Message, bot: Self, menu: ChannelHost['menu']): boolean {
  const { author, content, referenced_message: original } = message;
  if (author.bot || author.id === bot.id || message.webhook_id || !WRITTEN_TYPES.includes(message.type)) return false;
  if (!message.guild_id || original?.author.id === bot.id) return true;
  if (mentionsBot(message, bot) || mentionsRole(message, bot)) return true;
  const command = /^[/／](\w+)(?=\s|$)/.exec(content)?.[1]?.toLowerCase();
  return menu.some(({ name }) => name === command);
}

/** Discord also reports an update when it adds a link's preview, and hides the words once the mention is gone. */
export function editOf(message: Message, bot: Self): Amendment | undefined {
  const { id, content, edited_timestamp: editedAt } = message;
  if (!editedAt || !content || message.author.bot) return undefined;
  return { kind: 'amendment', channel: 'discord', id, text: wordsOf(message, bot), editedAt };
}

/** What stands for a message that has no words. */
function noteOn(message: Message, bot: Self): string {
  const { content, attachments, message_snapshots } = message;
  if (attachments.some(({ filename }) => filename === 'message.txt')) return PASTE;
  if (content || attachments.length > 0 || message_snapshots.length > 0) return '';
  if (mentionsRole(message, bot)) return WORDS_HIDDEN;
  return !message.guild_id || mentionsBot(message, bot) ? unreadable('unknown') : '';
}

export function messageOf(message: Message, address: Address, bot: Self): InboundMessage {
  // Forwarded words are someone else's, so like a reply's they are a quote, and never a command or an approval.
  const quoted = message.message_snapshots[0]?.message ?? message.referenced_message;
  return {
    kind: 'message',
    id: message.id,
    address,
    direct: !message.guild_id,
    sender: senderOf(message.author),
    text: wordsOf(message, bot) || noteOn(message, bot),
    attachments: attachmentsOf(message),
    quote: quoted ? { text: wordsOf(quoted, bot), attachments: attachmentsOf(quoted) } : undefined,
    addressed: true,
    moment: { time: timeOf(message.id) },
  };
}

/** A press, or a slash command as if it had been typed. */
export function eventOf(
  { id, channel, locale, message, data }: Interaction,
  user: User,
  address: Address,
): InboundEvent {
  const source = { id, address, direct: channel.type === CHANNEL.direct, sender: senderOf(user, locale) };
  if ('custom_id' in data)
    return { kind: 'press', ...source, command: data.custom_id, messageId: message?.id, ref: id };
  const text = [`/${data.name}`, ...data.options.map(({ value }) => value)].join(' ');
  return { kind: 'message', ...source, text, attachments: [], addressed: true, moment: { time: timeOf(id) } };
}

function senderOf({ id, username, global_name }: User, language?: string): Sender {
  return { id, name: global_name || username || id, language };
}

function wordsOf({ content, sticker_items: stickers, poll }: Body, { id, role = id }: Self): string {
  const words = content.replace(new RegExp(`<@(?:!?${id}|&${role})>[,:，：]? *`, 'g'), '').trim();
  const choices = poll?.answers.map(({ poll_media }) => poll_media.text).join(' / ');
  if (poll) return `${words}\n[Poll: ${poll.question.text} (${choices})]`.trim();
  return words || stickers.map(({ name }) => `[Sticker ${name}]`).join(' ');
}

function attachmentsOf({ attachments, flags }: Body): Attachment[] {
  return attachments.map(({ filename, title, url, content_type: type }) => ({
    kind: flags & VOICE_FLAG ? 'voice' : /^image\/(jpeg|png|webp|gif)/.test(type ?? '') ? 'image' : 'file',
    // Discord strips a file's name down to ASCII, and keeps the original, less its extension, as the title.
    name: title ? title + (EXTENSION.exec(filename)?.[0] ?? '') : filename,
    ref: url,
  }));
}
