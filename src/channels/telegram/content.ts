// What a Telegram message says and carries. The bracketed notes are for the model.
import type { Attachment } from '../contract.ts';
import type { Body, Bot, Entity } from './payloads.ts';

export function fullName(person: { first_name: string; last_name?: string }): string {
  return [person.first_name, person.last_name].filter(Boolean).join(' ');
}

export function isBotName(name: string, bot: Bot): boolean {
  return name.toLowerCase() === bot.username.toLowerCase();
}

function written(content: Body): { text: string; entities: Entity[] } {
  return { text: content.text ?? content.caption ?? '', entities: content.entities ?? content.caption_entities ?? [] };
}

function namesBot({ type, offset, length, user }: Entity, text: string, bot: Bot): boolean {
  if (type === 'text_mention') return user?.id === bot.id;
  return type === 'mention' && isBotName(text.slice(offset + 1, offset + length), bot);
}

export function mentionsBot(content: Body, bot: Bot): boolean {
  const { text, entities } = written(content);
  return entities.some((entity) => namesBot(entity, text, bot));
}

/** The words, without mentions of the bot, and with the address of each hidden link after its label. */
export function wordsOf(content: Body, bot: Bot): string {
  const { text, entities } = written(content);
  let words = text;
  // From the end, so that the offsets still to be used stay true.
  for (const entity of entities.toSorted((a, b) => b.offset - a.offset)) {
    const end = entity.offset + entity.length;
    if (namesBot(entity, text, bot)) {
      words = (words.slice(0, entity.offset) + words.slice(end).replace(/^[,:，：]? */, '')).trimEnd();
    } else if (entity.url && entity.url !== text.slice(entity.offset, end)) {
      words = `${words.slice(0, end)} (${entity.url})${words.slice(end)}`;
    }
  }
  return (mentionsBot(content, bot) ? words.trimStart() : words) || noteOn(content);
}

function noteOn({ sticker, location, venue, contact, poll }: Body): string {
  if (sticker) return sticker.emoji ? `[Sticker ${sticker.emoji}]` : '[Sticker]';
  if (contact) return `[Contact: ${fullName(contact)}, ${contact.phone_number}]`;
  if (poll) return `[Poll: ${poll.question} (${poll.options.map(({ text }) => text).join(' / ')})]`;
  if (!location) return '';
  const name = venue ? ` (${venue.title}, ${venue.address})` : '';
  return `[Location: ${location.latitude}, ${location.longitude}${name}]`;
}

export function attachmentsOf({ photo, document, audio, video, video_note, voice }: Body): Attachment[] {
  const largest = photo?.toSorted((a, b) => a.width * a.height - b.width * b.height).at(-1);
  const pictureAsFile = /^image\/(jpeg|png|webp|gif)$/.test(document?.mime_type ?? '');
  const candidates = [
    [largest, 'image', 'photo.jpg'],
    [document, pictureAsFile ? 'image' : 'file', 'file'],
    [audio, 'file', 'audio.mp3'],
    [video ?? video_note, 'file', 'video.mp4'],
    [voice, 'voice', 'voice.ogg'],
  ] as const;
  return candidates.flatMap(([file, kind, name]) =>
    file ? [{ kind, name: file.file_name ?? name, ref: file.file_id }] : [],
  );
}
