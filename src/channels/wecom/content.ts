// The words and files of a message, or of the one that it quotes. Pure.
import { z } from 'zod';
import type { Attachment } from '../contract.ts';
import { type Media, mediaSchema } from './files.ts';

const words = z.object({ content: z.string() }).optional();
const item = z.object({
  msgtype: z.string(),
  text: words,
  voice: words,
  image: mediaSchema.optional(),
  file: mediaSchema.optional(),
  video: mediaSchema.optional(),
});

export const contentSchema = item.extend({ mixed: z.object({ msg_item: z.array(item) }).optional() });

interface Content {
  text: string;
  attachments: Attachment[];
}

export function contentOf(message: z.output<typeof contentSchema>): Content {
  const parts = (message.mixed?.msg_item ?? [message]).map(itemOf);
  return {
    text: parts.flatMap(({ text }) => text || []).join('\n'),
    attachments: parts.flatMap(({ attachments }) => attachments),
  };
}

function itemOf({ msgtype, text, voice, image, file, video }: z.output<typeof item>): Content {
  if (text) return { text: text.content, attachments: [] };
  if (voice) return { text: `[Voice] ${voice.content}`, attachments: [] };
  if (image) return attached('image', 'image.jpg', image);
  if (video) return attached('file', 'video.mp4', video);
  if (file) return attached('file', 'file', file);
  return { text: `[A message of a kind that cannot be read: ${msgtype}]`, attachments: [] };
}

function attached(kind: Attachment['kind'], name: string, media: Media): Content {
  return { text: '', attachments: [{ kind, name, ref: JSON.stringify(media) }] };
}

/** WeCom writes the bot's name into a group's text without saying where. It comes first, or is the only mention. */
export function withoutMention(text: string): string {
  const mentions = [...text.matchAll(/(?<!\S)@(?:[^@\n\u2005]{1,40}\u2005|\S+\s?)/g)];
  const [first] = mentions;
  if (!first || (first.index > 0 && mentions.length > 1)) return text;
  return (text.slice(0, first.index) + text.slice(first.index + first[0].length)).trim();
}
