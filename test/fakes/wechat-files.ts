// iLink's file store, which holds only ciphertext and checks each upload against what was announced.
import { createHash, randomBytes } from 'node:crypto';
import { decrypted, encrypted, need } from './wechat-rules.ts';

const HEX_KEY = /^[\da-f]{32}$/;
/** Like the real ones, it needs escaping in an address. */
const newParam = () => `${randomBytes(9).toString('base64')}+/=`;

export class FileStore {
  root;
  /** Whether whole addresses are given, or only their parameter. */
  fullUrls = false;
  /** HTTP statuses with which the next uploads fail. */
  failures = [];
  downloads = 0;
  #stored = new Map();
  #announced = new Map();

  /** Stores a person's file. `keyAs` is `hex`, `raw` or `none`, which leaves it unencrypted. */
  put(data, keyAs = 'hex') {
    const [key, param] = [randomBytes(16), newParam()];
    this.#stored.set(param, { body: keyAs === 'none' ? data : encrypted(data, key) });
    return {
      encrypt_type: 1,
      aes_key: { hex: btoa(key.toString('hex')), raw: key.toString('base64') }[keyAs],
      ...(this.fullUrls
        ? { full_url: `${this.root}/download?${new URLSearchParams({ encrypted_query_param: param })}` }
        : { encrypt_query_param: param }),
    };
  }

  announce(upload) {
    need(HEX_KEY.test(upload.filekey) && HEX_KEY.test(upload.aeskey), 'filekey or aeskey is not 16 bytes of hex');
    need(upload.filesize === (Math.floor(upload.rawsize / 16) + 1) * 16, 'filesize does not go with rawsize');
    need(upload.no_need_thumb === true && upload.to_user_id, 'no_need_thumb or to_user_id is missing');
    const param = newParam();
    this.#announced.set(param, upload);
    const query = new URLSearchParams({ encrypted_query_param: param, filekey: upload.filekey });
    return this.fullUrls ? { upload_full_url: `${this.root}/upload?${query}` } : { upload_param: param };
  }

  serve({ method, headers }, { pathname, searchParams }, body, response) {
    need(!headers.authorization, 'the token was sent to the file store');
    const param = searchParams.get('encrypted_query_param');
    if (pathname === '/c2c/download') {
      this.downloads++;
      const file = this.#stored.get(param);
      return response.writeHead(file ? 200 : 404).end(file?.body);
    }
    const upload = this.#announced.get(param);
    need(method === 'POST' && upload?.filekey === searchParams.get('filekey'), 'an upload that was not announced');
    need(headers['content-type'] === 'application/octet-stream', 'an upload is not an octet stream');
    if (this.failures.length) return response.writeHead(this.failures.shift(), { 'x-error-message': 'no room' }).end();
    const data = decrypted(body, Buffer.from(upload.aeskey, 'hex'));
    need(body.length === upload.filesize && data.length === upload.rawsize, 'the sizes are not as announced');
    need(createHash('md5').update(data).digest('hex') === upload.rawfilemd5, 'the MD5 is not as announced');
    const receipt = newParam();
    this.#stored.set(receipt, { body, data, upload });
    response.writeHead(200, { 'x-encrypted-param': receipt }).end();
  }

  /** The file that an item of the bot's carries. */
  opened({ type, image_item, file_item }) {
    const { media, mid_size, file_name, len } = (type === 2 ? image_item : file_item) ?? {};
    const { data, upload } = this.#stored.get(media?.encrypt_query_param) ?? {};
    need(upload, 'a file that was not uploaded');
    need(media.aes_key === btoa(upload.aeskey) && media.encrypt_type === 1, 'aes_key is not base64 of the hex key');
    need(upload.media_type === (type === 2 ? 1 : 3), 'media_type does not go with the item');
    need(type === 2 ? mid_size === upload.filesize : file_name && len === String(data.length), 'wrong size or name');
    return { name: file_name, data, image: type === 2 };
  }
}
