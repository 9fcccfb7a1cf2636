// Files that people send. They come from QQ's servers or as base64: a path that the client names is never opened.

import { z } from 'zod';
import type { OnebotConfig } from '../../config/schema/channels/onebot.ts';
import { t, verbatim } from '../../i18n/text.ts';
import { type Attachment, SendError } from '../contract.ts';
import { download, isOwnAddress, refuseIfOver } from '../kit/request.ts';
import { DEADLINE_MS } from './actions.ts';
import type { Connection } from './connection.ts';
import type { Segment } from './segments.ts';

/** As base64, this fits the 50 MB that NapCat takes in one frame. */
export const MAX_FILE_BYTES = 35 * 1024 * 1024;

const DOMAINS = ['qq.com', 'qq.com.cn', 'qpic.cn'];

const NOT_HANDED_OVER = t(
  'The OneBot client did not hand it over. In NapCat, turn on enableLocalFile2Url, then send it again.',
  'OneBot 客户端没有提供文件内容。请在 NapCat 中开启 enableLocalFile2Url 后重新发送。',
);

const KINDS = new Map<string, Omit<Attachment, 'ref'>>([
  ['image', { kind: 'image', name: 'photo.jpg' }],
  ['record', { kind: 'voice', name: 'voice.amr' }],
  ['video', { kind: 'file', name: 'video.mp4' }],
  ['file', { kind: 'file', name: 'file' }],
]);

const reference = z.object({ id: z.string().optional(), url: z.string().optional(), bytes: z.number().nullable() });
const fetched = z.object({ base64: z.string().nullish(), url: z.string().nullish() });

export function attachmentsOf(segments: Segment[]): Attachment[] {
  return segments.flatMap(({ type, data }) => {
    const usual = KINDS.get(type);
    if (!usual) return [];
    // A document's `file` is whatever its sender called it, and NapCat would search other chats for that name.
    const [id, name] = type === 'file' ? [data.file_id, data.name ?? data.file] : [data.file_id ?? data.file];
    const ref = JSON.stringify({ id, url: data.url, bytes: Number(data.file_size) });
    return [{ kind: usual.kind, name: name || usual.name, ref }];
  });
}

/** The client's own address counts as QQ's, since some clients serve files themselves. */
export async function fetchFile(
  connection: Connection,
  { url: root, proxy }: OnebotConfig,
  ref: string,
  signal: AbortSignal,
): Promise<Buffer> {
  const { id, url, bytes } = reference.parse(JSON.parse(ref));
  refuseIfOver(bytes ?? 0, MAX_FILE_BYTES);
  const route = { name: verbatim('QQ'), proxy };
  const isOwn = (address: string): boolean => isOwnAddress(address, DOMAINS, [root]);
  const fromAddress = async (address: string): Promise<Buffer> =>
    (await download(route, address, isOwn, { signal, maxBytes: MAX_FILE_BYTES })).body;

  const fromClient = async (): Promise<Buffer> => {
    const file = id ? await connection.callAsAccount('get_file', { file_id: id }, fetched, DEADLINE_MS.transfer) : {};
    if (typeof file.base64 === 'string') {
      refuseIfOver(Buffer.byteLength(file.base64, 'base64'), MAX_FILE_BYTES);
      return Buffer.from(file.base64, 'base64');
    }
    if (file.url && isOwn(file.url)) return fromAddress(file.url);
    throw new SendError('permanent', NOT_HANDED_OVER);
  };

  if (!url || !isOwn(url)) return fromClient();
  // QQ's addresses expire, and the client may still have the file. If not, the first failure is the one to tell.
  return fromAddress(url).catch((error: unknown) => fromClient().catch(() => Promise.reject(error)));
}
