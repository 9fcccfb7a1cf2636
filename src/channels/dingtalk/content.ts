// The words and files of each type of message. Pure.
import { z } from 'zod';
import type { Attachment } from '../contract.ts';
import { BREAK } from '../markdown/marks.ts';

const optional = z.string().nullish();

export const content = z.object({
  text: optional,
  downloadCode: optional,
  fileName: optional,
  recognition: optional,
  richText: z.array(z.object({ text: optional, downloadCode: optional })).nullish(),
});

interface Said {
  text: string;
  attachments: Attachment[];
}

export function said(type: string, body: z.output<typeof content>): Said {
  const file = (kind: Attachment['kind'], name: string): Said => ({
    text: body.downloadCode ? '' : `[A ${type} that DingTalk did not pass on]`,
    attachments: body.downloadCode ? [{ kind, name, ref: body.downloadCode }] : [],
  });
  switch (type) {
    case 'text':
      return { text: tidied(body.text ?? ''), attachments: [] };
    case 'richText':
      return richText(body.richText ?? []);
    case 'picture':
      return file('image', 'photo.jpg');
    case 'file':
      return file('file', body.fileName || 'file');
    case 'video':
      return file('file', 'video.mp4');
    case 'audio':
      return body.recognition ? { text: `[Voice] ${body.recognition}`, attachments: [] } : file('voice', 'voice.amr');
    default:
      return { text: `[A message of type ${type}, which cannot be read]`, attachments: [] };
  }
}

function richText(items: NonNullable<z.output<typeof content>['richText']>): Said {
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
