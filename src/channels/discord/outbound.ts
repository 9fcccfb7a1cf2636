// Sends one part as one message. Splitting, ordering and retries are the core's.
import { hash } from 'node:crypto';
import type { RequestData } from 'discord.js';
import { clipped } from '../../i18n/format.ts';
import { t } from '../../i18n/text.ts';
import { type Button, type Carrier, type Limits, type Part, SendError, type TextPart } from '../contract.ts';
import { fitToGrid } from '../kit/buttons.ts';
import type { Api } from './api.ts';
import type { Chats } from './chats.ts';
import { CODE, ignoring, Refusal } from './errors.ts';
import { identified, timeOf } from './payloads.ts';
import { toMarkdown } from './render.ts';

export const FLAG = { noPreviews: 4, ephemeral: 64, silent: 4096 } as const;
export const NO_PINGS = { parse: [], replied_user: false } as const;

/** Edits seem to share a channel's five sends in five seconds, so progress leaves room for the answer. */
const LIMITS: Limits = { length: 2000, fileBytes: 10 * 1024 * 1024, buttons: true, progressGapMs: 2000 };
const MAX_NONCE_LENGTH = 25;
const THREAD_GONE = [CODE.unknownChannel, CODE.archivedThread, CODE.lockedThread];
const GRID = 5;
const MAX_LABEL_LENGTH = 80;
const COMPONENT = { row: 1, button: 2 };
const STYLE = { plain: 2, success: 3, danger: 4 };

export function createCarrier(api: Api, chats: Chats): Carrier {
  return {
    limits: () => LIMITS,
    measure: (markdown) => toMarkdown(markdown).length,
    send: async (address, part, key) => {
      const path = `/channels/${await chats.channelAt(address)}/messages` as const;
      const { id } = await api.request(identified, 'post', path, newMessage(part, key)).catch((error: unknown) => {
        const isGone = error instanceof Refusal && THREAD_GONE.some((code) => code === error.code);
        throw isGone && chats.isPublicThread(address) ? new SendError('thread-gone', error.text) : error;
      });
      return { messageId: id, moment: { time: timeOf(id) } };
    },
    edit: async (address, messageId, part) => {
      const path = `/channels/${await chats.channelAt(address)}/messages/${messageId}` as const;
      await api.request(identified, 'patch', path, { body: { ...textFields(part), flags: FLAG.noPreviews } });
    },
    remove: async (address, messageId) => {
      const path = `/channels/${await chats.channelAt(address)}/messages/${messageId}` as const;
      await api.call('delete', path).catch(ignoring(CODE.unknownMessage));
    },
    typing: async (address) => {
      await api.call('post', `/channels/${await chats.channelAt(address)}/typing`);
    },
  };
}

function newMessage(part: Part, key: string): RequestData {
  // Discord answers a repeat of a recent nonce with the first message.
  const once = { nonce: hash('sha256', key, 'base64url').slice(0, MAX_NONCE_LENGTH), enforce_nonce: true };
  if (part.kind === 'file') {
    const name = part.name.replace(/["\\/\p{C}\p{Zl}\p{Zp}]/gu, '_').trim() || 'file';
    return { body: { ...once, allowed_mentions: NO_PINGS }, files: [{ name, data: part.data }] };
  }
  // A preview would make Discord fetch an address that the model wrote, with whatever it put there.
  return { body: { ...once, ...textFields(part), flags: FLAG.noPreviews | (part.silent ? FLAG.silent : 0) } };
}

/** `unformatted` changes nothing: Discord refuses no markup, and would read plain text as Markdown all the same. */
function textFields({ markdown, buttons = [] }: TextPart): object {
  const components = rowsOf(buttons).map((row) => ({
    type: COMPONENT.row,
    components: row.map(({ label, command, style }) => ({
      type: COMPONENT.button,
      style: STYLE[style ?? 'plain'],
      label: clipped(label, MAX_LABEL_LENGTH).toWellFormed(),
      custom_id: command,
    })),
  }));
  return { content: toMarkdown(markdown), components, allowed_mentions: NO_PINGS };
}

function rowsOf(rows: Button[][]): Button[][] {
  if (rows.flat().length > GRID * GRID) {
    throw new SendError('format', t('Discord shows at most 25 buttons.', 'Discord 最多只能显示 25 个按钮。'));
  }
  return fitToGrid(rows, GRID, GRID);
}
