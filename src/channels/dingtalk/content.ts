// The words and files of each type of message. Pure.

import type { Attachment, Content } from '../contract.ts';
import { fileOnly, forwarded, shared, textOnly, transcript, unreadable } from '../kit/content.ts';
import { BREAK } from '../markdown/marks.ts';
import type { Body } from './payloads.ts';

export function contentOf(type: string, body: Body): Content {
  const file = (kind: Attachment['kind'], name: string): Content =>
    body.downloadCode ? fileOnly(kind, name, body.downloadCode) : textOnly(`[A ${type} that DingTalk did not pass on]`);
  switch (type) {
    case 'text':
    case 'reply':
    case 'markdown':
      return body.richText ? richText(body.richText) : textOnly(tidied(body.text ?? ''));
    case 'interactiveCard':
    case 'actionCard': {
      const links = body.actionUrlItemList?.map(({ actionUrl }) => actionUrl) ?? [];
      return textOnly(shared('Card', body.title, tidied(body.text ?? ''), body.biz_custom_action_url, ...links));
    }
    case 'chatRecord':
      return textOnly(chatRecord(body));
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
  const files = items.flatMap((item) => {
    const ref = item.downloadCode || item.picture;
    return ref ? [{ ...item, ref }] : [];
  });
  return {
    text: tidied(items.map(({ text }) => text ?? '\n').join('')),
    attachments: files.map(({ type, fileName, ref }, index) =>
      !type || type === 'picture'
        ? { kind: 'image', name: `photo-${index + 1}.jpg`, ref }
        : { kind: 'file', name: fileName || type, ref },
    ),
  };
}

/** DingTalk can leave messages out of a record, and gives only the summary of a quoted one. */
function chatRecord({ title, summary, chatRecord: messages = [] }: Body): string {
  const lines = messages.map(
    ({ senderName, senderNick, content, text, msgType }) =>
      `${senderName ?? senderNick ?? 'someone'}: ${content || text || unreadable(msgType ?? 'unknown')}`,
  );
  const hasWords = messages.some(({ content, text }) => content || text);
  const words = [title, ...(hasWords ? lines : [summary])].filter(Boolean).join('\n');
  return forwarded('chat record, which may be incomplete', words);
}

/** A command that was copied from a card to be corrected brings back the breaks that were put in it. */
function tidied(text: string): string {
  return text.replaceAll(BREAK, '').trim();
}
