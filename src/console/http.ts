// Reads a request's body up to a size limit, and refuses a request with a status and a reason.
import type { IncomingMessage } from 'node:http';
import type { z } from 'zod';
import { clipped, size } from '../i18n/format.ts';
import { messageOf, Problem } from '../i18n/problem.ts';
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

/** The status and the sentence for any error. A library's own words are never the whole message. */
export function failureOf(error: unknown): { status: number; text: Text } {
  if (error instanceof Problem) return { status: error instanceof HttpProblem ? error.status : 400, text: error.text };
  if (error instanceof URIError) return { status: 400, text: t('That address is not valid.', '这个地址无效。') };
  const cause = clipped(messageOf(error), 200);
  return {
    status: 500,
    text: t(
      `Nodgate could not do that (${cause}). Try again. Its log has the details.`,
      `Nodgate 没能完成这个操作（${cause}）。请重试，详情见日志。`,
    ),
  };
}

/** For a list whose `earlier` counts the rows that have been sent. */
export function offsetIn(before: string | undefined): number {
  return Math.max(0, Number.parseInt(before ?? '', 10) || 0);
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

function sentenceFor(issue: z.core.$ZodIssue | undefined, labels: Record<string, Text>): Text {
  const key = issue?.path.join('.') || 'body';
  const { en, zh } = (Object.hasOwn(labels, key) && labels[key]) || t(`"${key}"`, `“${key}”`);
  if (issue?.code === 'too_big' && issue.origin === 'string')
    return t(
      `${en}: too long. Use at most ${issue.maximum} characters.`,
      `${zh}太长了，最多 ${issue.maximum} 个字符。`,
    );
  if (issue?.code === 'too_big' && issue.origin === 'array')
    return t(`${en}: too many. Use at most ${issue.maximum}.`, `${zh}太多了，最多 ${issue.maximum} 个。`);
  if (issue?.code === 'too_small' && issue.origin === 'string' && issue.minimum === 1)
    return t(`${en} is empty. Fill it in.`, `${zh}不能为空，请填写。`);
  return t(
    `${en} is missing or not valid. Check it, or reload the page.`,
    `${zh}缺失或无效。请检查，或刷新页面后重试。`,
  );
}

/** `labels` names the fields as the page's form does, for the sentence that refuses one. */
export async function jsonOf<Value>(
  request: IncomingMessage,
  schema: z.ZodType<Value>,
  labels: Record<string, Text> = {},
): Promise<Value> {
  const body = await readBody(request, MAX_JSON_BYTES);
  let value: unknown;
  try {
    value = JSON.parse(body.toString());
  } catch {
    throw new Problem(t('The body must be JSON.', '请求体必须是 JSON。'));
  }
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new Problem(sentenceFor(parsed.error.issues[0], labels));
}
