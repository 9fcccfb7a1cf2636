// QQ's upload in parts.
import { createHash, randomUUID } from 'node:crypto';
import { refuse } from './qq-rules.ts';

const BLOCK = 1024;
const hash = (algorithm, data) => createHash(algorithm).update(data).digest('hex');

export class FakeQqUploads {
  firstIndex = 1;
  refusesImages = false;
  #uploads = new Map();

  prepare(scope, asked, root) {
    if (typeof asked.file_size !== 'string' || !asked.file_name) refuse(40034029, 'a bad upload_prepare');
    if (asked.file_type === 1 && this.refusesImages) refuse(850019, 'unsupported image');
    const upload_id = randomUUID();
    const parts = Array.from({ length: Math.ceil(asked.file_size / BLOCK) }, (_, position) => ({
      index: position + this.firstIndex,
      presigned_url: `${root}/store/${upload_id}/${position}`,
      block_size: String(Math.min(BLOCK, asked.file_size - position * BLOCK)),
    }));
    this.#uploads.set(upload_id, { scope, asked, parts: parts.map((part) => ({ ...part })) });
    return { upload_id, block_size: String(BLOCK), parts };
  }

  put(id, position, data) {
    this.#uploads.get(id).parts[position].data = data;
  }

  finishPart(scope, { upload_id, part_index, block_size, md5 }) {
    const part = this.#find(scope, upload_id).parts.find(({ index }) => index === part_index);
    if (!part?.data || md5 !== hash('md5', part.data) || block_size !== part.block_size) refuse(40034029, 'a bad part');
    part.finished = true;
  }

  finish(scope, { upload_id, file_type, srv_send_msg }) {
    const upload = this.#find(scope, upload_id);
    const { asked, parts } = upload;
    if (srv_send_msg !== false || file_type !== asked.file_type) refuse(40034029, 'a bad files call');
    if (!parts.every(({ finished }) => finished)) refuse(40034029, 'unfinished parts');
    const data = Buffer.concat(parts.map((part) => part.data));
    const hashes = [hash('md5', data), hash('sha1', data), hash('md5', data.subarray(0, 10_002_432))];
    if (String(hashes) !== String([asked.md5, asked.sha1, asked.md5_10m])) refuse(40034029, 'wrong hashes');
    upload.file = { name: asked.file_name, data, image: file_type === 1 };
    return { file_uuid: upload_id, file_info: upload_id, ttl: 300 };
  }

  file(scope, fileInfo) {
    return this.#find(scope, fileInfo).file ?? refuse(40034029, 'an unfinished upload');
  }

  #find(scope, id) {
    const upload = this.#uploads.get(id);
    return upload?.scope === scope ? upload : refuse(40034029, 'an upload that is unknown in this chat');
  }
}
