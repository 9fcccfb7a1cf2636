// The words and files of a message, or of the one that it quotes. Pure.

import type { Content } from '../contract.ts';
import { combined, fileOnly, textOnly, transcript, unreadable } from '../kit/content.ts';
import type { Body } from './payloads.ts';

export function contentOf(message: Body): Content {
  return combined((message.mixed?.msg_item ?? [message]).map(itemOf));
}

function itemOf({ msgtype, text, voice, image, file, video }: Body): Content {
  if (text) return textOnly(text.content);
  if (voice) return textOnly(transcript(voice.content));
  if (image) return fileOnly('image', 'image.jpg', JSON.stringify(image));
  if (video) return fileOnly('file', 'video.mp4', JSON.stringify(video));
  if (file) return fileOnly('file', 'file', JSON.stringify(file));
  return textOnly(unreadable(msgtype));
}

/** WeCom writes the bot's name into a group's text without saying where. It comes first, or is the only mention. */
export function withoutMention(text: string): string {
  const mentions = [...text.matchAll(/(?<!\S)@(?:[^@\n\u2005]{1,40}\u2005|\S+\s?)/g)];
  const [first] = mentions;
  if (!first || (first.index > 0 && mentions.length > 1)) return text;
  return (text.slice(0, first.index) + text.slice(first.index + first[0].length)).trim();
}
