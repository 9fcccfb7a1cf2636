import { hash } from 'node:crypto';
import { z } from 'zod';
import { t } from '../../i18n/text.ts';
import {
  type Address,
  type Carrier,
  type ChannelHost,
  type FilePart,
  type Limits,
  type Receipt,
  SendError,
} from '../contract.ts';
import { type Api, TRANSFER_DEADLINE_MS } from './api.ts';
import { cardOf, isPrivate, MAX_BYTES, measure } from './card.ts';
import { Refusal, wasRecalled } from './errors.ts';
import type { RecentIds } from './recent-ids.ts';
import { Streams } from './streams.ts';

const DRAFT_GAP_MS = 1000;
const MAX_IMAGE_BYTES = 10 * 1024 * 1024;

const LIMITS: Limits = {
  length: MAX_BYTES,
  fileBytes: 30 * 1024 * 1024,
  buttons: true,
  // Buttons show, and do nothing, in an app whose callback has not been set up.
  printCommands: true,
  // Five a second are allowed, as they arrive there.
  pace: { sends: 4, perMs: 1000 },
  // Each update counts against the tenant's monthly calls.
  progressGapMs: 5000,
};

const accepted = z.object({ data: z.object({ message_id: z.string(), create_time: z.coerce.number() }) });
const uploadedImage = z.object({ data: z.object({ image_key: z.string() }) });
const uploadedFile = z.object({ data: z.object({ file_key: z.string() }) });

interface Payload {
  type: 'interactive' | 'image' | 'file';
  body: object;
}

export function messagePath(messageId: string): string {
  return `im/v1/messages/${encodeURIComponent(messageId)}`;
}

/** `sent` notes the bot's messages in groups, so that a reply to one is known without asking. */
export function createCarrier(
  api: Api,
  sent: RecentIds,
  host: Pick<ChannelHost, 'state' | 'log'>,
  streaming: boolean,
): Carrier {
  async function deliver(address: Address, { type, body }: Payload, uuid?: string): Promise<Receipt> {
    const receipt = await post(api, address, { msg_type: type, content: JSON.stringify(body), uuid });
    if (!isPrivate(address)) sent.set(receipt.messageId, '');
    return receipt;
  }
  async function recall(messageId: string): Promise<void> {
    await api.call(messagePath(messageId), z.unknown(), { method: 'DELETE' }).catch(unlessRecalled);
  }
  const streams = new Streams(api, host, { post: (to, body) => deliver(to, { type: 'interactive', body }), recall });
  return {
    limits: () => (streaming && streams.works ? { ...LIMITS, draftGapMs: DRAFT_GAP_MS } : LIMITS),
    measure,
    drafts: streams,
    async send(address, part, key) {
      const streamed = part.kind === 'text' && (await streams.completeWith(address, part, key));
      if (streamed) return streamed;
      const content: Payload =
        part.kind === 'text' ? { type: 'interactive', body: cardOf(part, address) } : await upload(api, part);
      // A plainer rendition gets its own uuid, in case Feishu counts the refused one's as used.
      const rendition = part.kind === 'text' && [!part.unformatted, !part.buttons];
      const uuid = hash('sha256', JSON.stringify([key, rendition]), 'base64url');
      return deliver(address, content, uuid);
    },
    async edit(address, messageId, part) {
      const json = { content: JSON.stringify(cardOf(part, address)) };
      await api.call(messagePath(messageId), z.unknown(), { method: 'PATCH', json });
    },
    remove: (_address, messageId) => recall(messageId),
  };
}

function unlessRecalled(error: unknown): undefined {
  if (!wasRecalled(error)) throw error;
}

/** A thread is written to by replying to its first message. */
async function post(api: Api, address: Address, message: object): Promise<Receipt> {
  const inThread = (root: string): Promise<z.output<typeof accepted>> =>
    api.call(`${messagePath(root)}/reply`, accepted, { json: { ...message, reply_in_thread: true } });
  const inChat = (): Promise<z.output<typeof accepted>> =>
    api.call(`im/v1/messages?receive_id_type=${isPrivate(address) ? 'open_id' : 'chat_id'}`, accepted, {
      json: { ...message, receive_id: address.chat },
    });
  const { data } = await (address.thread ? inThread(address.thread) : inChat());
  return { messageId: data.message_id, moment: { time: data.create_time } };
}

async function upload(api: Api, { name, data, image }: FilePart): Promise<Payload> {
  if (data.length === 0) {
    throw new SendError(
      'permanent',
      t(`${name} is empty, and Feishu takes no empty file.`, `${name} 是空文件，飞书无法发送。`),
    );
  }
  const put = <Result>(kind: string, shape: z.ZodType<Result>, fields: Record<string, string>): Promise<Result> => {
    const body = new FormData();
    for (const [field, value] of Object.entries(fields)) body.set(field, value);
    body.set(kind, new Blob([new Uint8Array(data)]), name);
    return api.call(`im/v1/${kind}s`, shape, { body, deadlineMs: TRANSFER_DEADLINE_MS });
  };
  if (image && data.length <= MAX_IMAGE_BYTES) {
    try {
      return { type: 'image', body: (await put('image', uploadedImage, { image_type: 'message' })).data };
    } catch (error) {
      // One that is refused as an image, for its dimensions say, can still go as a file.
      if (!(error instanceof Refusal && error.failure === 'permanent')) throw error;
    }
  }
  return { type: 'file', body: (await put('file', uploadedFile, { file_type: 'stream', file_name: name })).data };
}
