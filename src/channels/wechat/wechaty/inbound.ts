// Turns wechaty's messages into events. The account is a person's, so most of what it hears is not for the bot.

import { z } from 'zod';
import type { Attachment, Content, InboundMessage } from '../../contract.ts';
import { fileOnly, textOnly, unreadable } from '../../kit/content.ts';
import type { Contact, Message, Room } from './library.ts';

/** wechaty's numbers for the kinds of message. */
const TEXT = 7;
const LINK = 14;
/** A system line, a group's announcement, a payment, a red packet and a recall. Nobody said these to the bot. */
const IGNORED = [0, 10, 11, 12, 13];
const FILES: Record<number, Omit<Attachment, 'ref'>> = {
  1: { kind: 'file', name: 'file' },
  2: { kind: 'voice', name: 'voice' },
  6: { kind: 'image', name: 'image.jpg' },
  15: { kind: 'file', name: 'video.mp4' },
};
const NOTES: Record<number, string> = {
  3: '[Contact card]',
  4: '[Forwarded chat history, which cannot be read]',
  5: '[Sticker]',
  8: '[Location]',
  9: '[Mini program]',
};

const OFFICIAL_ACCOUNT = 2;
/** Official accounts and WeChat's own, which some puppets pass off as people. */
const SERVICE_ID = /^(gh_.*|weixin|newsapp|fmessage|filehelper)$/;

/** The last rule counts, so that nothing inside a quotation can pass for the sender's own words. */
const QUOTING = /^[「"](?<quoted>.*)[」"]\n(?:- ){5,}-\n(?<own>.*)$/s;

const facts = z.object({
  id: z.string().min(1),
  chat: z.string().min(1),
  sender: z.object({ id: z.string().min(1), name: z.string() }),
  text: z.string(),
  filename: z.string().nullish(),
  time: z.number().positive(),
});

/** Nothing if the message is not for the bot. Throws if it is malformed. */
export async function eventOf(message: Message, self: Contact): Promise<InboundMessage | undefined> {
  const [talker, room] = [message.talker(), message.room()];
  if (message.self() || talker.type() === OFFICIAL_ACCOUNT || SERVICE_ID.test(talker.id)) return undefined;
  if (room && !(await message.mentionSelf())) return undefined;
  const { id, chat, sender, time, ...given } = facts.parse({
    id: message.id,
    chat: (room ?? talker).id,
    sender: { id: talker.id, name: talker.name() },
    text: message.text(),
    filename: message.payload?.filename,
    time: message.date().getTime(),
  });
  const content = await contentOf(message, given);
  const text = content && room ? await withoutMention(content.text, room, self) : content?.text;
  if (!content || text === undefined) return undefined;
  const address = { channel: 'wechat', chat };
  return { kind: 'message', id, address, direct: !room, sender, ...content, text, addressed: true, moment: { time } };
}

async function contentOf(
  message: Message,
  { text, filename }: Pick<z.output<typeof facts>, 'text' | 'filename'>,
): Promise<(Content & { quote?: Content }) | undefined> {
  const type = Number(message.type());
  if (type === TEXT) {
    const { quoted, own = text } = QUOTING.exec(text)?.groups ?? {};
    return { ...textOnly(own), ...(quoted && { quote: textOnly(quoted) }) };
  }
  if (type === LINK) {
    const link = await message.toUrlLink();
    return textOnly(`[Link] ${link.title()} ${link.url()}`);
  }
  // The text of any other kind is WeChat's XML.
  const [file, note] = [FILES[type], NOTES[type]];
  if (file) return fileOnly(file.kind, filename || file.name, message.id);
  return IGNORED.includes(type) ? undefined : textOnly(note ?? unreadable(`type ${type}`));
}

/** Nothing if the sender's own words do not name the bot: a puppet also counts `@all`, and a mention in a quotation. */
async function withoutMention(text: string, room: Room, self: Contact): Promise<string | undefined> {
  const names = [await room.alias(self), self.name()].flatMap((name) => (name ? [name] : []));
  const anyName = names.map((name) => name.replace(/[^\p{L}\p{N}]/gu, escaped)).join('|');
  const rest = text.replace(new RegExp(`@(?:${anyName})(?:\\s|$)`, 'gu'), '');
  return rest === text ? undefined : rest.trim();
}

function escaped(character: string): string {
  return `\\u{${character.codePointAt(0)?.toString(16)}}`;
}
