// Files go up in parts, for one chat at a time.

import { hash } from 'node:crypto';
import { z } from 'zod';
import { t } from '../../i18n/text.ts';
import { type FilePart, SendError } from '../contract.ts';
import { isTemporaryStatus } from '../kit/errors.ts';
import { request } from '../kit/request.ts';
import type { Api } from './api.ts';
import { causeOf, Refusal } from './errors.ts';

export const MAX_FILE_BYTES = 200 * 1024 * 1024;
const MAX_IMAGE_BYTES = 20 * 1024 * 1024;
const HEAD_BYTES = 10_002_432;
const DEADLINE_MS = 300_000;
const [IMAGE, FILE] = [1, 4];

const plan = z.object({
  upload_id: z.string(),
  block_size: z.coerce.number().positive(),
  parts: z.array(z.object({ index: z.coerce.number(), presigned_url: z.string() })),
});
const stored = z.object({ file_info: z.string() });

/** Resolves to the `file_info` that a message can carry. A picture that QQ will not show goes as a file. */
export async function upload(api: Api, chatPath: string, file: FilePart): Promise<string> {
  if (file.image && file.data.length <= MAX_IMAGE_BYTES) {
    try {
      return await uploadAs(IMAGE, api, chatPath, file);
    } catch (error) {
      if (causeOf(error) !== 'file') throw error;
    }
  }
  return uploadAs(FILE, api, chatPath, file);
}

async function uploadAs(file_type: number, api: Api, chatPath: string, { name, data }: FilePart): Promise<string> {
  const hashes = {
    md5: hash('md5', data),
    sha1: hash('sha1', data),
    md5_10m: hash('md5', data.subarray(0, HEAD_BYTES)),
  };
  const { upload_id, block_size, parts } = await api.call(`${chatPath}/upload_prepare`, plan, {
    json: { file_type, file_name: name, file_size: String(data.length), ...hashes },
  });
  // By position, since the indexes may start at 0 or at 1.
  for (const [position, { index, presigned_url }] of parts.toSorted((a, b) => a.index - b.index).entries()) {
    const body = data.subarray(position * block_size, (position + 1) * block_size);
    const put = await request(api.route, api.requireOwn(presigned_url), {
      method: 'PUT',
      body,
      deadlineMs: DEADLINE_MS,
    });
    if (put.status >= 300) throw partRefused(put.status);
    await api.call(`${chatPath}/upload_part_finish`, z.unknown(), {
      json: { upload_id, part_index: index, block_size: String(body.length), md5: hash('md5', body) },
    });
  }
  const json = { file_type, file_name: name, upload_id, srv_send_msg: false };
  return (await api.call(`${chatPath}/files`, stored, { json, deadlineMs: DEADLINE_MS })).file_info;
}

function partRefused(status: number): SendError {
  if (isTemporaryStatus(status)) return new Refusal('outage');
  return new SendError(
    'permanent',
    t(`QQ's file store refused the upload (HTTP ${status}).`, `QQ 的文件服务拒绝了上传（HTTP ${status}）。`),
  );
}
