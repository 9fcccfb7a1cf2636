// Sends one part as one message. Splitting, ordering and retries are the core's.
import { extname } from 'node:path';
import { z } from 'zod';
import type { TelegramConfig } from '../../config/schema/channels/telegram.ts';
import { clipped } from '../../i18n/format.ts';
import { t } from '../../i18n/text.ts';
import { imageFormat } from '../../system/images.ts';
import {
  type Address,
  type Carrier,
  type FilePart,
  type Limits,
  type Part,
  type Receipt,
  SendError,
  type TextPart,
} from '../contract.ts';
import { toPlainMessage, toPlainText } from '../markdown/plain.ts';
import { type Api, transferDeadlineMs } from './api.ts';
import { type Chats, isGroup, messageAt, messageIdOf } from './chats.ts';
import { TelegramDrafts } from './drafts.ts';
import { ignoring, NOT_STARTED, Refusal, refusedWith } from './errors.ts';
import { toHtml, visibleText } from './render.ts';
import { toRichMessage } from './rich-outbound.ts';

const MAX_TEXT_LENGTH = 4096;
const MAX_RAW_BYTES = 32_768;
const MAX_PHOTO_BYTES = 10 * 1024 * 1024;
const MAX_FILE_BYTES = 50 * 1024 * 1024;
const MAX_FILE_NAME_LENGTH = 100;

const DIRECT: Limits = { length: MAX_TEXT_LENGTH, fileBytes: MAX_FILE_BYTES, buttons: true, progressGapMs: 1000 };
const WITH_DRAFTS: Limits = { ...DIRECT, draftGapMs: 1000 };
/** Edits seem to count against a group's 20 a minute, so progress leaves room for the answer. */
const GROUP: Limits = { ...DIRECT, pace: { sends: 20, perMs: 60_000 }, progressGapMs: 5000 };

const sentSchema = z.object({ message_id: z.number(), date: z.number() });
type Sent = z.output<typeof sentSchema>;

export function createCarrier(api: Api, chats: Chats, config: TelegramConfig): Carrier {
  const drafts = new TelegramDrafts(api, chats);
  let takesRichMessages = config.tables;

  /** Tries `asRich` for a text with a table, and `asText` otherwise or if Telegram refuses that. */
  async function withTables<Result>(
    part: TextPart,
    asRich: (params: object) => Promise<Result>,
    asText: (params: object) => Promise<Result>,
  ): Promise<Result> {
    const rich_message = takesRichMessages && !part.unformatted && !part.progress && toRichMessage(part.markdown);
    try {
      if (rich_message) return await asRich({ rich_message, reply_markup: keyboardOf(part) });
    } catch (error) {
      const code = error instanceof Refusal ? error.answer.error_code : 0;
      // An older server does not know the method.
      if (code === 404) takesRichMessages = false;
      else if (code !== 400) throw error;
    }
    return asText(textParams(part));
  }

  function sendText(target: object, part: TextPart): Promise<Sent> {
    const by = (method: string) => (params: object) =>
      api.request(method, { ...target, ...params, disable_notification: part.silent }, sentSchema);
    return withTables(part, by('sendRichMessage'), by('sendMessage'));
  }

  function edit(address: Address, messageId: string, part: TextPart): Promise<void> {
    const change = (params: object): Promise<void> =>
      api
        .call('editMessageText', { ...messageAt(address, messageId), ...params })
        .catch(ignoring(/message is not modified/));
    return withTables(part, change, change);
  }

  async function send(address: Address, part: Part): Promise<Receipt> {
    const target = chats.target(address);
    await drafts.end(address);
    try {
      const sent = await (part.kind === 'text' ? sendText(target, part) : sendFile(api, target, part));
      const messageId = messageIdOf(address, target.chat_id, sent.message_id);
      return { messageId, moment: { order: sent.message_id, time: sent.date * 1000 } };
    } catch (error) {
      // A bot cannot see a person who has not written to it yet.
      if (!isGroup(address) && refusedWith(error, /chat not found/)) throw new SendError('hold', NOT_STARTED);
      const supergroup = error instanceof Refusal ? error.answer.parameters?.migrate_to_chat_id : undefined;
      if (!supergroup || String(target.chat_id) !== address.chat || supergroup === target.chat_id) throw error;
      chats.migrated(address.chat, supergroup);
      return send(address, part);
    }
  }

  return {
    limits: (address) => (isGroup(address) ? GROUP : config.drafts && drafts.worksIn(address) ? WITH_DRAFTS : DIRECT),
    measure,
    send,
    edit,
    drafts,
    remove: (address, messageId) =>
      api.call('deleteMessage', messageAt(address, messageId)).catch(ignoring(/message to delete not found/)),
    async typing(address) {
      await Promise.all([
        api.call('sendChatAction', { ...chats.target(address), action: 'typing' }),
        drafts.refresh(address),
      ]);
    },
  };
}

/** One number for three limits: what is seen, the raw HTML, and the plain form that may have to stand in. */
function measure(markdown: string): number {
  const html = toHtml(markdown);
  const raw = Math.ceil((Buffer.byteLength(html) * MAX_TEXT_LENGTH) / MAX_RAW_BYTES);
  return Math.max(visibleText(html).length, raw, toPlainText(markdown).length);
}

function keyboardOf({ buttons = [] }: TextPart): object | undefined {
  const rows = buttons.map((row) =>
    row.map(({ label, command, style }) => ({ text: label.toWellFormed(), callback_data: command, style })),
  );
  return rows.length > 0 ? { inline_keyboard: rows } : undefined;
}

function textParams(part: TextPart): object {
  const { markdown, unformatted } = part;
  const text = unformatted ? toPlainMessage(markdown) : toHtml(markdown);
  return {
    text: text.toWellFormed(),
    parse_mode: unformatted ? undefined : 'HTML',
    // A preview would make Telegram fetch an address that the model wrote, with whatever it put there.
    link_preview_options: { is_disabled: true },
    reply_markup: keyboardOf(part),
  };
}

async function sendFile(api: Api, target: object, { name, data, image }: FilePart): Promise<Sent> {
  if (data.length === 0 || data.length > MAX_FILE_BYTES) {
    throw new SendError(
      'permanent',
      t('Telegram takes no file that is empty or over 50 MB.', 'Telegram 不接受空文件或超过 50 MB 的文件。'),
    );
  }
  const file = { source: data, filename: headerSafe(name) };
  const options = { deadlineMs: transferDeadlineMs(data.length) };
  // As a photo, a GIF would stand still.
  if (image && data.length <= MAX_PHOTO_BYTES && imageFormat(data) !== 'gif') {
    try {
      return await api.request('sendPhoto', { ...target, photo: file }, sentSchema, options);
    } catch (error) {
      // Telegram has rules for a photo's shape and encoding, and none for a document's.
      if (!(error instanceof Refusal && [400, 413].includes(error.answer.error_code))) throw error;
    }
  }
  return api.request('sendDocument', { ...target, document: file }, sentSchema, options);
}

/** telegraf writes the name into a header as it is. Invisible characters could also disguise the extension. */
function headerSafe(name: string): string {
  const safe = name.replace(/["\\/;\p{C}\p{Zl}\p{Zp}]/gu, '_').trim() || 'file';
  const extension = extname(safe).slice(0, MAX_FILE_NAME_LENGTH / 2);
  return safe.length <= MAX_FILE_NAME_LENGTH
    ? safe
    : clipped(safe, MAX_FILE_NAME_LENGTH - extension.length) + extension;
}
