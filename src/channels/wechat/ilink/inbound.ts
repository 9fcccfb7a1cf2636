// Turns iLink's messages into the core's events.

import { hash } from 'node:crypto';
import type { Attachment, Content, InboundMessage } from '../../contract.ts';
import { QUOTE_MISSING, textOnly, transcript, unreadable } from '../../kit/content.ts';
import { refOf } from './files.ts';
import { type Item, MESSAGE_FROM, type Message, type Reference } from './payloads.ts';
import type { Quotes } from './quotes.ts';

/**
 * Returns nothing for the bot's own messages, and for a group's, whose answer could only go to a private chat.
 * `askedAt` stands in for a missing time: a later guess could let a `y` answer a card that came after it.
 */
export function eventOf(message: Message, quotes: Quotes, askedAt: number): InboundMessage | undefined {
  if (message.message_type === MESSAGE_FROM.bot || message.group_id) return undefined;
  const person = message.from_user_id;
  const items = message.item_list ?? [];
  const { text, attachments } = contentOf(items);
  const reference = items.find((item) => item.ref_msg)?.ref_msg;
  return {
    kind: 'message',
    id: message.message_id ?? hash('sha256', JSON.stringify(message)),
    address: { channel: 'wechat', chat: person },
    direct: true,
    addressed: true,
    // iLink gives no names.
    sender: { id: person, name: person.replace(/@.*/, '').slice(0, 8) },
    text: text || (attachments.length > 0 || reference ? '' : unreadable('unknown')),
    attachments,
    quote: reference ? quoteOf(reference, person, quotes) : undefined,
    moment: { time: message.create_time_ms || askedAt },
  };
}

function contentOf(items: Item[]): Content {
  const words = items.map(
    ({ text_item, voice_item }) => text_item?.text || (voice_item?.text && transcript(voice_item.text)),
  );
  return { text: words.filter(Boolean).join('\n'), attachments: items.flatMap(attachmentsOf) };
}

function attachmentsOf({
  image_item: image,
  voice_item: voice,
  file_item: file,
  video_item: video,
}: Item): Attachment[] {
  if (image?.media) return [{ kind: 'image', name: 'photo.jpg', ref: refOf(image.media, image.aeskey) }];
  if (file?.media) return [{ kind: 'file', name: file.file_name || 'file', ref: refOf(file.media) }];
  if (video?.media) return [{ kind: 'file', name: 'video.mp4', ref: refOf(video.media) }];
  return voice?.media && !voice.text ? [{ kind: 'voice', name: 'voice.silk', ref: refOf(voice.media) }] : [];
}

function quoteOf({ title, message_item: item, svr_id }: Reference, person: string, quotes: Quotes): Content {
  const given = contentOf(item ? [item] : []);
  if (given.text || given.attachments.length > 0) return given;
  const id = svr_id ?? item?.msg_id;
  return (id && quotes.find(person, id)) || (title ? textOnly(title) : QUOTE_MISSING);
}
