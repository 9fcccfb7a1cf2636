// What every iLink request and answer has in common, before and after the login.

import { randomInt } from 'node:crypto';
import { z } from 'zod';
import type { WechatConfig } from '../../../config/schema/channels/wechat.ts';
import { t } from '../../../i18n/text.ts';
import { parseJson } from '../../../system/json.ts';
import { SendError } from '../../contract.ts';
import { refused, unexpectedResponse } from '../../kit/errors.ts';
import type { HttpResponse, Route } from '../../kit/request.ts';

export const STALE_TOKEN = -14;
const WECHAT = t('WeChat', '微信');
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?\d[\d.eE+-]*/gs;

const resultSchema = z.object({
  ret: z.number().nullish(),
  errcode: z.number().nullish(),
  errmsg: z.string().nullish(),
});

/** iLink answered, with an error code. */
export class Refusal extends SendError {
  constructor(
    override readonly code: number,
    message: string,
  ) {
    super('permanent', refused(WECHAT, `${code} ${message}`));
  }
}

export function routeOf({ proxy }: WechatConfig): Route {
  return { name: WECHAT, proxy };
}

export function appHeaders({ channelVersion }: WechatConfig): Record<string, string> {
  const packed = channelVersion.split('.').reduce((sum, part) => (sum << 8) | (Number(part) & 0xff), 0);
  return { 'iLink-App-Id': 'bot', 'iLink-App-ClientVersion': String(packed) };
}

export function postHeaders(config: WechatConfig): Record<string, string> {
  return { ...appHeaders(config), AuthorizationType: 'ilink_bot_token', 'X-WECHAT-UIN': btoa(`${randomInt(2 ** 32)}`) };
}

/** Ids are 64-bit and can come as bare numbers, which `JSON.parse` would round. Those become strings. */
export function parseKeepingIds(json: string): unknown {
  const isTooBig = (token: string): boolean => /^\d+$/.test(token) && !Number.isSafeInteger(Number(token));
  return parseJson(json.replace(STRING_OR_NUMBER, (token) => (isTooBig(token) ? `"${token}"` : token)));
}

/** The body of a successful answer. An error comes as HTTP 200, with its code in either of two fields. */
export function bodyOf<Body>({ status, body }: HttpResponse, schema: z.ZodType<Body>): Body {
  // Tencent's own errors come with HTTP 200, so this one is from a proxy or the network, and may be temporary.
  if (status !== 200) throw unexpectedResponse(WECHAT, status);
  const json = parseKeepingIds(body.toString());
  const { ret, errcode, errmsg } = resultSchema.safeParse(json).data ?? {};
  const code = ret === STALE_TOKEN ? ret : errcode || ret;
  if (code) throw new Refusal(code, errmsg ?? '');
  const parsed = schema.safeParse(json);
  if (parsed.success) return parsed.data;
  throw unexpectedResponse(WECHAT);
}
