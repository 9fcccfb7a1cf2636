// PaddleOCR's serving API. It reads nothing: a test says what is in the picture.
import { randomUUID } from 'node:crypto';
import sharp from 'sharp';
import { z } from 'zod';
import { listen, replyJson } from '../support/util.ts';

const flag = z.boolean().nullish();
const request = z.strictObject({
  file: z.base64(),
  fileType: z.literal(1),
  useDocOrientationClassify: flag,
  useDocUnwarping: flag,
  useTextlineOrientation: flag,
  visualize: flag,
});

export class FakePaddleOcr {
  url = '';
  apiKey = randomUUID();
  /** `{ text, box }` */
  lines = [];
  requests = [];

  static async start() {
    const fake = new FakePaddleOcr();
    const { url } = await listen(async (incoming, body, response) => {
      const [status, errorMsg, result] = await fake.#answer(incoming, body).catch(() => [422, 'Invalid input file']);
      replyJson(response, status, { logId: randomUUID(), errorCode: result ? 0 : status, errorMsg, result });
    });
    return Object.assign(fake, { url });
  }

  async #answer({ method, url, headers }, body) {
    if (method !== 'POST' || url !== '/ocr') return [404, 'Not Found'];
    if (headers.authorization !== `token ${this.apiKey}`) return [401, 'Unauthorized'];
    if (headers['content-type'] !== 'application/json') return [422, 'Input should be a valid dictionary'];
    const asked = request.parse(JSON.parse(body.toString()));
    const { width, height } = await sharp(Buffer.from(asked.file, 'base64')).metadata();
    this.requests.push(asked);
    const prunedResult = {
      rec_texts: this.lines.map(({ text }) => text),
      rec_scores: this.lines.map(() => 0.98),
      rec_boxes: this.lines.map(({ box }) => box),
    };
    return [200, 'Success', { ocrResults: [{ prunedResult }], dataInfo: { width, height, type: 'image' } }];
  }
}
