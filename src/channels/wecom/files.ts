// Files come encrypted from an address, and go in chunks over the socket.

import { createDecipheriv, hash } from 'node:crypto';
import { z } from 'zod';
import type { WecomConfig } from '../../config/schema/channels/wecom.ts';
import { t } from '../../i18n/text.ts';
import { imageFormat } from '../../system/images.ts';
import { parseJson } from '../../system/json.ts';
import { type FilePart, type NamedFile, SendError } from '../contract.ts';
import { undecryptable } from '../kit/errors.ts';
import { download, isOwnAddress } from '../kit/request.ts';
import type { Connection } from './connection.ts';
import { WECOM } from './errors.ts';
import { mediaSchema } from './payloads.ts';

export const MAX_FILE_BYTES = 20 * 1024 * 1024;
const MAX_IMAGE_BYTES = 10 * 1024 * 1024;
/** Half of what is allowed, so that a slow line has each chunk acknowledged in time. The largest file takes 80 of the 100. */
const CHUNK_BYTES = 256 * 1024;
const PADDED_TO = 32;
const DOMAINS = ['weixin.qq.com', 'qpic.cn', 'myqcloud.com'];

export async function fetchFile({ apiRoot, proxy }: WecomConfig, ref: string, signal: AbortSignal): Promise<NamedFile> {
  const { url, aeskey } = mediaSchema.parse(parseJson(ref));
  const { body, headers } = await download(
    { name: WECOM, proxy },
    url,
    (each) => isOwnAddress(each, DOMAINS, [apiRoot]),
    { signal },
  );
  return { name: nameIn(headers.get('content-disposition') ?? ''), data: decrypted(body, aeskey) };
}

function decrypted(data: Buffer, base64Key: string): Buffer {
  const key = Buffer.from(base64Key, 'base64');
  if (key.length === 32 && data.length % 16 === 0) {
    // The padding is PKCS#7, but to twice the block's length, which OpenSSL would refuse.
    const cipher = createDecipheriv('aes-256-cbc', key, key.subarray(0, 16)).setAutoPadding(false);
    const padded = Buffer.concat([cipher.update(data), cipher.final()]);
    const padding = padded.at(-1) ?? 0;
    const isSound =
      padding > 0 && padding <= PADDED_TO && padded.subarray(-padding).equals(Buffer.alloc(padding, padding));
    if (isSound) return padded.subarray(0, -padding);
  }
  throw undecryptable();
}

function nameIn(disposition: string): string | undefined {
  const match =
    /filename\*=utf-8''([^;\s]+)/i.exec(disposition) ?? /filename=(?:"([^"]+)"|([^;"]+))/i.exec(disposition);
  // A header is read as Latin-1, whatever its bytes were.
  const name = match && Buffer.from(match[1] ?? match[2] ?? '', 'latin1').toString();
  try {
    return name ? decodeURIComponent(name) : undefined;
  } catch {
    return name ?? undefined;
  }
}

/** Returns the message that shows the file. */
export async function upload(connection: Connection, { name, data, image }: FilePart): Promise<object> {
  const inline = image && data.length <= MAX_IMAGE_BYTES && ['png', 'jpeg'].includes(imageFormat(data) ?? '');
  const type = inline ? 'image' : 'file';
  const chunks = Math.ceil(data.length / CHUNK_BYTES);
  const md5 = hash('md5', data);
  const begun = await connection.request('aibot_upload_media_init', {
    type,
    filename: name,
    total_size: data.length,
    total_chunks: chunks,
    md5,
  });
  const id = idIn(begun, 'upload_id');
  for (let index = 0; index < chunks; index++) {
    const chunk = data.toString('base64', index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES);
    await connection.request('aibot_upload_media_chunk', { upload_id: id, chunk_index: index, base64_data: chunk });
  }
  const finished = await connection.request('aibot_upload_media_finish', { upload_id: id });
  return { msgtype: type, [type]: { media_id: idIn(finished, 'media_id') } };
}

function idIn(body: unknown, name: string): string {
  const id = z.object({ [name]: z.string() }).safeParse(body).data?.[name];
  if (id) return id;
  throw new SendError('permanent', t(`WeCom gave the upload no ${name}.`, `企业微信没有为这次上传返回 ${name}。`));
}
