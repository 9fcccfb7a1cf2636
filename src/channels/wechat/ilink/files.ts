// Files travel through Tencent's file store, each encrypted with a key of its own.

import { createCipheriv, createDecipheriv, hash, randomBytes } from 'node:crypto';
import { z } from 'zod';
import { t } from '../../../i18n/text.ts';
import { type FilePart, SendError } from '../../contract.ts';
import { undecryptable, untrustedAddress } from '../../kit/errors.ts';
import { download, request } from '../../kit/request.ts';
import type { Api } from './api.ts';
import { ITEM, type Media } from './payloads.ts';

const CIPHER = 'aes-128-ecb';
/** Not the numbers that items have. */
const MEDIA_TYPE = { image: 1, file: 3 } as const;
const UPLOAD_TRIES = 3;
const UPLOAD_DEADLINE_MS = 300_000;

const stored = z.object({ url: z.string().nullish(), query: z.string().nullish(), key: z.string().optional() });
const slot = z.object({ upload_full_url: z.string().nullish(), upload_param: z.string().nullish() });

/** What `fetchFile` needs, with the key in hex. */
export function refOf(media: NonNullable<Media>, hexKey?: string | null): string {
  const decoded = Buffer.from(media.aes_key ?? '', 'base64');
  // The base64 holds either the key's 16 bytes or its 32 hex digits.
  const key = hexKey || decoded.toString(decoded.length === 32 ? 'latin1' : 'hex') || undefined;
  return JSON.stringify({ url: media.full_url, query: media.encrypt_query_param, key });
}

export async function fetchFile({ route, hosts }: Api, ref: string, signal: AbortSignal): Promise<Buffer> {
  const { url, query, key } = stored.parse(JSON.parse(ref));
  const address = url || `${hosts.cdn}/download?encrypted_query_param=${encodeURIComponent(query ?? '')}`;
  const { body } = await download(route, address, hosts.isOwn, { signal });
  if (!key) return body;
  try {
    const decipher = createDecipheriv(CIPHER, Buffer.from(key, 'hex'), null);
    return Buffer.concat([decipher.update(body), decipher.final()]);
  } catch {
    throw undecryptable();
  }
}

/** Uploads a file, and returns the item that sends it. */
export async function upload(api: Api, person: string, { name, data, image }: FilePart): Promise<object> {
  const key = randomBytes(16);
  const cipher = createCipheriv(CIPHER, key, null);
  const encrypted = Buffer.concat([cipher.update(data), cipher.final()]);
  const [filekey, aeskey] = [randomBytes(16).toString('hex'), key.toString('hex')];
  const description = {
    filekey,
    aeskey,
    media_type: image ? MEDIA_TYPE.image : MEDIA_TYPE.file,
    to_user_id: person,
    rawsize: data.length,
    rawfilemd5: hash('md5', data),
    filesize: encrypted.length,
    no_need_thumb: true,
  };
  const { upload_full_url, upload_param } = await api.call('getuploadurl', description, slot);
  const query = upload_param && new URLSearchParams({ encrypted_query_param: upload_param, filekey });
  const address = upload_full_url || (query ? `${api.hosts.cdn}/upload?${query}` : '');
  // Base64 of the hex digits: with the key's own bytes, phones show a grey box.
  const media = { encrypt_query_param: await store(api, address, encrypted), aes_key: btoa(aeskey), encrypt_type: 1 };
  return image
    ? { type: ITEM.image, image_item: { media, mid_size: encrypted.length } }
    : { type: ITEM.file, file_item: { media, file_name: name, len: String(data.length) } };
}

/** A file that the store keeps failing on is given up, so that it does not hold back the rest of the chat. */
async function store({ route, hosts }: Api, address: string, body: Buffer): Promise<string> {
  if (!hosts.isOwn(address)) throw untrustedAddress(route.name, 'permanent');
  const ask = { body, headers: { 'content-type': 'application/octet-stream' }, deadlineMs: UPLOAD_DEADLINE_MS };
  for (let tries = 1; ; tries++) {
    const { status, headers } = await request(route, address, ask);
    const receipt = status === 200 && headers.get('x-encrypted-param');
    if (receipt) return receipt;
    if (tries < UPLOAD_TRIES && (status < 400 || status >= 500)) continue;
    const why = headers.get('x-error-message') ?? `HTTP ${status}`;
    throw new SendError('permanent', t(`WeChat did not take the file (${why}).`, `微信没有接收这个文件（${why}）。`));
  }
}
