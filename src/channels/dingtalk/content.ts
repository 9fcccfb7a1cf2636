// The words and files of each type of message. Pure.

import type { Attachment, Content } from '../contract.ts';
import { fileOnly, textOnly, transcript, unreadable } from '../kit/content.ts';
import { BREAK } from '../markdown/marks.ts';
import type { Body } from './payloads.ts';

export function contentOf(type: string, body: Body): Content {
  const file = (kind: Attachment['kind'], name: string): Content =>
    body.downloadCode ? fileOnly(kind, name, body.downloadCode) : textOnly(`[A ${type} that DingTalk did not pass on]`);
  switch (type) {
    case 'text':
      return textOnly(tidied(body.text ?? ''));
    case 'richText':
      return richText(body.richText ?? []);
    case 'picture':
      return file('image', 'photo.jpg');
    case 'file':
      return file('file', body.fileName || 'file');
    case 'video':
      return file('file', 'video.mp4');
    case 'audio':
      return body.recognition ? textOnly(transcript(body.recognition)) : file('voice', 'voice.amr');
    default:
      return textOnly(unreadable(type));
  }
}

function richText(items: NonNullable<Body['richText']>): Content {
  const pictures = items.flatMap(({ downloadCode }) => (downloadCode ? [downloadCode] : []));
  return {
    text: tidied(items.map(({ text }) => text ?? '\n').join('')),
    attachments: pictures.map((ref, index) => ({ kind: 'image', name: `photo-${index + 1}.jpg`, ref })),
  };
}

/** A command that was copied from a card to be corrected brings back the breaks that were put in it. */
function tidied(text: string): string {
  return text.replaceAll(BREAK, '').trim();
}
