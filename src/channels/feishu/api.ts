// Every request to the Open Platform passes through here.

import { z } from 'zod';
import type { FeishuConfig } from '../../config/schema/channels/feishu.ts';
import type { SendError } from '../contract.ts';
import { unexpectedResponse, untrustedAddress } from '../kit/errors.ts';
import {
  type HttpResponse,
  isOwnAddress,
  MAX_DOWNLOAD_BYTES,
  type RequestOptions,
  type Route,
  request,
} from '../kit/request.ts';
import { Token } from '../kit/token.ts';
import { FEISHU, Refusal, STALE_TOKEN } from './errors.ts';

export const DOMAINS = ['feishu.cn', 'larksuite.com', 'larkoffice.com'];
const TOKEN_MARGIN_S = 300;
export const TRANSFER_DEADLINE_MS = 120_000;

const resultSchema = z.object({ code: z.number(), msg: z.string().catch('') });
const grant = z.object({ tenant_access_token: z.string(), expire: z.number() });
export const linkSettings = z.object({ PingInterval: z.number().positive().max(3600) });
const endpoint = z.object({
  data: z.object({ URL: z.string(), ClientConfig: linkSettings.catch({ PingInterval: 90 }) }),
});

function failureOf(answer: HttpResponse): SendError {
  const { data } = resultSchema.safeParse(answer.json());
  return data?.code ? new Refusal(data.code, data.msg, answer) : unexpectedResponse(FEISHU, answer.status);
}

/** A refusal can come with HTTP 200, so only the code in the body counts. */
function read<Result>(answer: HttpResponse, shape: z.ZodType<Result>): Result {
  const body = answer.json();
  const result = shape.safeParse(body);
  if (resultSchema.safeParse(body).data?.code !== 0 || !result.success) throw failureOf(answer);
  return result.data;
}

export class Api {
  readonly route: Route;
  readonly token = new Token(() => this.#fetchToken());

  constructor(private readonly config: FeishuConfig) {
    this.route = { name: FEISHU, proxy: config.proxy };
  }

  async call<Result>(path: string, shape: z.ZodType<Result>, options: RequestOptions = {}): Promise<Result> {
    return read(await this.#authorised(path, options, () => false), shape);
  }

  async download(path: string, signal: AbortSignal): Promise<Buffer> {
    const options = { signal, deadlineMs: TRANSFER_DEADLINE_MS, maxBytes: MAX_DOWNLOAD_BYTES };
    const answer = await this.#authorised(path, options, ({ status }) => status === 200);
    if (answer.status !== 200) throw failureOf(answer);
    return answer.body;
  }

  /** An address that is good for one connection. */
  async endpoint(signal: AbortSignal): Promise<{ url: string; pingSeconds: number }> {
    const { apiRoot, appId, secret } = this.config;
    const json = { AppID: appId, AppSecret: secret };
    const { data } = read(await request(this.route, `${apiRoot}/callback/ws/endpoint`, { json, signal }), endpoint);
    if (!isOwnAddress(data.URL, DOMAINS, [apiRoot])) throw untrustedAddress(FEISHU, 'sign-in');
    return { url: data.URL, pingSeconds: data.ClientConfig.PingInterval };
  }

  #authorised(path: string, options: RequestOptions, isFile: (answer: HttpResponse) => boolean): Promise<HttpResponse> {
    const url = `${this.config.apiRoot}/open-apis/${path}`;
    return this.token.use(
      (token) => request(this.route, url, { ...options, headers: { authorization: `Bearer ${token}` } }),
      (answer) => !isFile(answer) && STALE_TOKEN.includes(resultSchema.safeParse(answer.json()).data?.code ?? 0),
    );
  }

  async #fetchToken(): Promise<{ token: string; goodForMs: number }> {
    const { apiRoot, appId, secret } = this.config;
    const url = `${apiRoot}/open-apis/auth/v3/tenant_access_token/internal`;
    const granted = read(await request(this.route, url, { json: { app_id: appId, app_secret: secret } }), grant);
    return { token: granted.tenant_access_token, goodForMs: (granted.expire - TOKEN_MARGIN_S) * 1000 };
  }
}
