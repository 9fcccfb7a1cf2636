// Reads a request's body up to a size limit, and refuses a request with a status and a reason.
import type { IncomingMessage } from 'node:http';
import type { z } from 'zod';
import { size } from '../i18n/format.ts';
import { Problem } from '../i18n/problem.ts';
import { type Text, t } from '../i18n/text.ts';

const MAX_JSON_BYTES = 1024 * 1024;

export class HttpProblem extends Problem {
  constructor(
    readonly status: number,
    text: Text,
  ) {
    super(text);
  }
}

export async function readBody(request: IncomingMessage, max: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  // The excess is read and dropped: a browser that is cut off while sending never sees the response.
  for await (const chunk of request as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes <= max) chunks.push(chunk);
  }
  if (bytes <= max) return Buffer.concat(chunks);
  throw new HttpProblem(413, t(`That is too large. The most is ${size(max)}.`, `内容太大，最多 ${size(max)}。`));
}

export async function jsonOf<Value>(request: IncomingMessage, schema: z.ZodType<Value>): Promise<Value> {
  const body = await readBody(request, MAX_JSON_BYTES);
  let value: unknown;
  try {
    value = JSON.parse(body.toString());
  } catch {
    throw new Problem(t('The body must be JSON.', '请求体必须是 JSON。'));
  }
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'body'}: ${message}`);
  throw new Problem(t(`The request is not valid. ${faults[0]}`, `请求内容有误。${faults[0]}`));
}
