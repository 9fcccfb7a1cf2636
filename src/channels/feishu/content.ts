// What a message says and carries, whichever of Feishu's kinds it is.

import { z } from 'zod';
import { literally } from '../../i18n/markdown.ts';
import { parseJson } from '../../system/json.ts';
import type { Attachment, Content } from '../contract.ts';
import { textOnly, unreadable } from '../kit/content.ts';

interface Source {
  id: string;
  type: string;
  /** JSON, whose shape depends on `type`. */
  content: string;
  /** What each placeholder, such as `@_user_1`, should read as. */
  mentions: Map<string, string>;
}

const MAX_CARD_DEPTH = 64;

const optional = z.string().optional().catch(undefined);
const element = z.object({
  tag: optional,
  text: optional,
  href: optional,
  language: optional,
  user_id: optional,
  user_name: optional,
  emoji_type: optional,
  image_key: optional,
  file_key: optional,
  file_name: optional,
});
const place = z.object({ name: optional, latitude: z.coerce.string(), longitude: z.coerce.string() });
/** Usually a list of rows, but one row can come by itself. */
const rows = z.union([z.array(z.array(element)), z.array(element).transform((row) => [row])]).catch([]);
const post = z.object({
  title: optional,
  content: rows,
  content_v2: rows,
  files: z.array(z.object({ file_key: optional, file_name: optional, is_folder: z.boolean().catch(false) })).catch([]),
});
type Element = z.output<typeof element>;

export function contentOf({ id, type, content, mentions }: Source): Content {
  const body = parseJson(content);
  const location = type === 'location' && place.safeParse(body).data;
  if (location) {
    const { name, latitude, longitude } = location;
    return textOnly(`[Location: ${latitude}, ${longitude}${name ? ` (${name})` : ''}]`);
  }
  const lines = type === 'post' ? linesOfPost(body) : [[{ ...element.safeParse(body).data, tag: type }]];
  const attachments = lines.flat().flatMap((each) => attachmentOf(each, id) ?? []);
  const words = type === 'interactive' ? cardWords(body) : lines.map((line) => line.map(wordsOf).join(''));
  const text = words
    .join('\n')
    .replace(/@_(?:user_\d+|all)/g, (key) => mentions.get(key) ?? key.replace('_all', 'all'));
  const unread = !words.join('') && type !== 'text' && attachments.length === 0;
  return { text: unread ? unreadable(type) : text.trim(), attachments };
}

/** A post may be wrapped in an object whose keys are languages. */
function linesOfPost(body: unknown): Element[][] {
  const wrapper = z.record(z.string(), z.unknown()).safeParse(body).data ?? {};
  const found = [body, wrapper.zh_cn, wrapper.en_us, wrapper.ja_jp, ...Object.values(wrapper)].map((candidate) => {
    const { title, content = [], content_v2 = [], files = [] } = post.safeParse(candidate).data ?? {};
    const attached = files.map((file): Element[] => [{ ...file, tag: file.is_folder ? 'folder' : 'file' }]);
    const text = content_v2.flat().length > 0 ? content_v2 : content;
    return [...(title ? [[{ text: title }]] : []), ...text.map((row) => row.flatMap(withImagesApart)), ...attached];
  });
  return found.find((lines) => lines.flat().length > 0) ?? [];
}

function withImagesApart(each: Element): Element[] {
  if (each.tag !== 'md') return [each];
  return (each.text ?? '')
    .split(/!\[[^\]\n]{0,200}\]\((img_[\w-]+)\)/)
    .map((piece, index) => (index % 2 === 0 ? { tag: 'md', text: piece } : { tag: 'img', image_key: piece }));
}

function wordsOf({ tag, text = '', href, language, user_id, user_name, emoji_type, file_name }: Element): string {
  switch (tag) {
    case 'a':
      return href && href !== text ? `${text} (${href})` : text;
    case 'at':
      return user_id?.startsWith('@_') ? user_id : `@${user_name ?? user_id}`;
    case 'code_block':
      return literally(text.replace(/\n$/, ''), language?.toLowerCase());
    case 'emotion':
      return `[${emoji_type}]`;
    case 'folder':
      return `[A folder, which cannot be fetched: ${file_name ?? ''}. Ask for it as a zip file]`;
    case 'hr':
      return '---';
    case 'text':
    case 'md':
    case undefined:
      return text;
    default:
      return '';
  }
}

/** A card is someone else's words, so a forwarded one must never read as a command or an approval. */
function cardWords(card: unknown): string[] {
  const within = (value: unknown, depth = 0): string[] =>
    Object.entries(value && typeof value === 'object' ? value : {}).flatMap(([key, inner]) => {
      if (typeof inner !== 'string') return key === 'config' || depth >= MAX_CARD_DEPTH ? [] : within(inner, depth + 1);
      return ['title', 'text', 'content'].includes(key) ? [inner] : [];
    });
  const unescaped = (words: string): string => words.replace(/&#(\d{2,3});/g, (_, code) => String.fromCharCode(code));
  return ['[Card]', ...within(card).map(unescaped)];
}

function attachmentOf({ tag, image_key, file_key, file_name }: Element, messageId: string): Attachment | undefined {
  const ref = (key: string, type: string): string =>
    `im/v1/messages/${encodeURIComponent(messageId.toWellFormed())}/resources/${encodeURIComponent(key.toWellFormed())}?type=${type}`;
  if (image_key && (tag === 'image' || tag === 'img')) {
    return { kind: 'image', name: 'image.jpg', ref: ref(image_key, 'image') };
  }
  // A sticker and a folder have a key too, but cannot be fetched.
  if (!file_key || !['audio', 'file', 'media'].includes(tag ?? '')) return undefined;
  if (tag === 'audio') return { kind: 'voice', name: 'voice.ogg', ref: ref(file_key, 'file') };
  return { kind: 'file', name: file_name ?? 'video.mp4', ref: ref(file_key, 'file') };
}
