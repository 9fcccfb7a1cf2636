// What a Telegram message says and carries. The bracketed notes are for the model.
import { inTicks, literally } from '../../i18n/markdown.ts';
import type { Attachment } from '../contract.ts';
import { forwarded } from '../kit/content.ts';
import type { Body, Bot, Entity } from './payloads.ts';
import { flattened } from './rich-inbound.ts';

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
  if (content.rich_message) return flattened(content.rich_message.blocks).mentions.some((name) => isBotName(name, bot));
  const { text, entities } = written(content);
  return entities.some((entity) => namesBot(entity, text, bot));
}

/** The text from `from` to `to` is replaced. */
type Change = [from: number, to: number, replacement: string];

/** The formatting that changes what a text means is written as Markdown. Bold and the like are left out. */
function changesFor(entity: Entity, text: string, bot: Bot): Change[] {
  const [from, to] = [entity.offset, entity.offset + entity.length];
  const inside = text.slice(from, to);
  if (namesBot(entity, text, bot)) return [[from, to + (/^[,:，：]? */.exec(text.slice(to))?.[0].length ?? 0), '']];
  if (entity.url && entity.url !== inside) return [[to, to, ` (${entity.url})`]];
  if (entity.type === 'strikethrough')
    return [
      [from, from, '~~'],
      [to, to, '~~'],
    ];
  // A command or a correction that was copied from a card keeps its code style, and must stay as it is.
  if (inside.trim() === text.trim() || /^[/／][\w@]+(\s|$)/.test(text)) return [];
  if (entity.type === 'code') return [[from, to, inTicks(inside)]];
  if (entity.type !== 'pre') return [];
  const lineBreak = (beside = '\n'): string => (beside === '\n' ? '' : '\n');
  return [[from, to, lineBreak(text[from - 1]) + literally(inside, entity.language) + lineBreak(text[to])]];
}

/** The words, without mentions of the bot, and with the address of each hidden link after its label. */
export function wordsOf(content: Body, bot: Bot): string {
  if (content.rich_message) return flattened(content.rich_message.blocks).text;
  const { text, entities } = written(content);
  const changes = entities
    .flatMap((entity) => changesFor(entity, text, bot))
    .sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  let [words, done] = ['', 0];
  for (const [from, to, replacement] of changes) {
    words += text.slice(done, from) + replacement;
    done = Math.max(done, to);
  }
  words += text.slice(done);
  return (mentionsBot(content, bot) ? words.trim() : words) || noteOn(content);
}

function noteOn({ sticker, location, venue, contact, poll, checklist, dice, story }: Body): string {
  if (story) return forwarded('story, which cannot be read');
  if (dice) return `[Dice ${dice.emoji}: ${dice.value}]`;
  if (checklist) {
    const tasks = checklist.tasks.map(({ text, completion_date }) => `- [${completion_date ? 'x' : ' '}] ${text}`);
    return [`[Checklist: ${checklist.title}]`, ...tasks].join('\n');
  }
  if (sticker) return sticker.emoji ? `[Sticker ${sticker.emoji}]` : '[Sticker]';
  if (contact) return `[Contact: ${fullName(contact)}, ${contact.phone_number}]`;
  if (poll) return `[Poll: ${poll.question} (${poll.options.map(({ text }) => text).join(' / ')})]`;
  if (!location) return '';
  const name = venue ? ` (${venue.title}, ${venue.address})` : '';
  return `[Location: ${location.latitude}, ${location.longitude}${name}]`;
}

export function attachmentsOf(content: Body): Attachment[] {
  return (content.rich_message ? flattened(content.rich_message.blocks).media : [content]).flatMap(filesOf);
}

function filesOf({ photo, document, audio, video, video_note, voice }: Body): Attachment[] {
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
