// What a message says and carries. The bracketed notes are for the model. Pure.
import { z } from 'zod';
import { parseJson } from '../../system/json.ts';
import type { Attachment, Content } from '../contract.ts';
import { combined, forwarded, shared, textOnly, transcript, unreadable } from '../kit/content.ts';
import { type Body, content as element, type Message } from './payloads.ts';

const TYPE = { text: 0, card: 3, record: 102, quote: 103 };
const MAX_DEPTH = 5;
const MAX_ELEMENTS = 100;
const FACE = /<faceType=(\d+)([^<>]*)>/g;
const STICKER = '6';

const faceDetails = z.object({ text: z.string().max(40) });

export function contentOf(message: Message): Content {
  const { message_type: type } = message;
  if (type === TYPE.quote || type === TYPE.text) return ownContent(message);
  const { text, attachments } = withElements(message, 0);
  if (type === TYPE.record) return { text: forwarded('chat record', text), attachments };
  if (type === TYPE.card && !message.ark_data) return { text: shared('Card', text), attachments };
  return { text: text || (attachments.length > 0 ? '' : unreadable(`type ${type}`)), attachments };
}

export function quoteOf(message: Message): Content | undefined {
  const quoted = message.message_type === TYPE.quote ? elementsOf(message) : [];
  return quoted.length > 0 ? combined(quoted.map((each) => withElements(each, 1))) : undefined;
}

function elementsOf({ msg_elements }: Body): Body[] {
  return msg_elements.slice(0, MAX_ELEMENTS).flatMap((each) => element.safeParse(each).data ?? []);
}

/** An element that names an author is a message of its own, which may be anyone's. */
function withElements(body: Body, depth: number): Content {
  const inner = (depth < MAX_DEPTH ? elementsOf(body) : []).map((each) => {
    const { text, attachments } = withElements(each, depth + 1);
    return { text: each.author ? forwarded(`from ${each.author.username || 'someone'}`, text) : text, attachments };
  });
  return combined([ownContent(body), ...inner]);
}

/** A voice message that comes with its transcript needs no download. */
function ownContent({ content, attachments, ark_data: card }: Body): Content {
  const heard = attachments.flatMap(({ asr_refer_text }) => (asr_refer_text ? [transcript(asr_refer_text)] : []));
  const words = content.replace(FACE, faceNote).trim();
  const { title, desc, address, jump_url } = card?.fields ?? {};
  return combined([
    ...heard.map(textOnly),
    {
      text: card ? shared('Link', title || card.prompt, desc, address, jump_url, words) : words,
      attachments: attachments.filter(({ asr_refer_text }) => !asr_refer_text).map(attachmentOf),
    },
  ]);
}

function faceNote(_tag: string, type: string, fields: string): string {
  const details = Buffer.from(/ext="([^"]*)"/.exec(fields)?.[1] ?? '', 'base64').toString();
  const name = faceDetails.safeParse(parseJson(details)).data?.text;
  return `[${[type === STICKER ? 'Sticker' : 'Emoji', name].filter(Boolean).join(' ')}]`;
}

function attachmentOf({ content_type, url, filename, voice_wav_url }: Body['attachments'][number]): Attachment {
  if (voice_wav_url) return { kind: 'voice', name: 'voice.wav', ref: voice_wav_url };
  const kind = content_type === 'voice' ? 'voice' : content_type.startsWith('image') ? 'image' : 'file';
  return { kind, name: filename || kind, ref: url };
}
