// Chooses the kind of message for each part. There is no editing and no typing: every call is paid for.
import { imageFormat } from '../../system/images.ts';
import {
  type Carrier,
  type ChannelHost,
  type FilePart,
  type Limits,
  type Moment,
  SendError,
  type TextPart,
} from '../contract.ts';
import { toPlainMessage } from '../markdown/plain.ts';
import type { Api } from './api.ts';
import type { Chats } from './chats.ts';
import { actionCard, fileMessage, imageMessage, markdownMessage, textMessage } from './messages.ts';
import { MessagePoster } from './post.ts';
import { fragileCode, inert, toMarkdown, toText } from './render.ts';
import { deliverCard } from './templates.ts';

const LIMITS: Limits = {
  length: 3500,
  fileBytes: 20 * 1024 * 1024,
  buttons: true,
  printCommands: true,
  // Over 20 a minute blocks a webhook for ten minutes. The extra seconds cover requests that bunch up on the way.
  pace: { sends: 20, perMs: 70_000 },
  costlySends: true,
  progressGapMs: 60_000,
};

/** Characters, unless they take over three bytes each: the OpenAPI's 15,000 bytes must hold the buttons too. */
function lengthOf(text: string): number {
  return Math.max(text.length, Math.ceil(Buffer.byteLength(JSON.stringify(text)) / 3));
}

export function createCarrier(api: Api, chats: Chats, log: ChannelHost['log'], template: string | undefined): Carrier {
  const poster = new MessagePoster(api, chats, log);
  /** For each chat, the card whose code was already sent as text, so that a retry does not send the code again. */
  const copied = new Map<string, string>();

  async function sendFile(chat: string, { name, data, image }: FilePart): Promise<Moment> {
    const format = image && imageFormat(data);
    if (!format || format === 'webp') return poster.send(chat, fileMessage(await api.upload('file', name, data), name));
    return poster.send(chat, imageMessage(await api.upload('image', `image.${format.replace('jpeg', 'jpg')}`, data)));
  }

  async function sendCard(chat: string, part: TextPart, key: string): Promise<Moment> {
    if (template) {
      try {
        return await deliverCard(api, { template, chat, group: chats.isGroup(chat), key }, part);
      } catch (error) {
        if (!(error instanceof SendError) || error.failure === 'retry') throw error;
        log.warn(`"cardTemplate" cannot be used, so an action card is sent: ${error.message}`);
      }
    }
    return poster.send(chat, actionCard(part.markdown, part.buttons?.flat() ?? []));
  }

  /** Only a text message is sure to be shown as it is, so that is what carries code which Markdown could alter. */
  async function sendText(chat: string, part: TextPart, key: string): Promise<Moment> {
    const { markdown, buttons, unformatted } = part;
    const pieces = fragileCode(markdown);
    // Several pieces need the words between them, or one file's name could stand above another's diff.
    const fragile = pieces.length > 1 ? toPlainMessage(markdown) : (pieces[0] ?? '');
    if (unformatted || !buttons?.length) {
      return poster.send(chat, unformatted || fragile ? textMessage(toText(markdown)) : markdownMessage(markdown));
    }
    if (fragile.trim() && copied.get(chat) !== key) {
      await poster.send(chat, textMessage(inert(fragile)));
      copied.set(chat, key);
    }
    const moment = await sendCard(chat, part, key);
    copied.delete(chat);
    return moment;
  }

  return {
    limits: () => LIMITS,
    measure: (markdown) => Math.max(lengthOf(toMarkdown(markdown)), lengthOf(toText(markdown))),
    send: async ({ chat }, part, key) => ({
      messageId: key,
      moment: await (part.kind === 'file' ? sendFile(chat, part) : sendText(chat, part, key)),
    }),
  };
}
