// Every request to QQ passes through here.

import { z } from 'zod';
import type { QqConfig } from '../../config/schema/channels/qq.ts';
import { unexpectedResponse, untrustedAddress } from '../kit/errors.ts';
import { download, type HttpResponse, isOwnAddress, type RequestOptions, type Route, request } from '../kit/request.ts';
import { Token } from '../kit/token.ts';
import { causeOf, QQ, refusalIn } from './errors.ts';

/** The API and its socket, the hosts of people's files, and the store that takes uploads. */
const DOMAINS = ['qq.com', 'qq.com.cn', 'qpic.cn', 'gtimg.cn', 'ugcimg.cn', 'myqcloud.com', 'tencentcos.cn'];
/** QQ hands out the same token again until its last minute. */
const RENEW_WITH_SECONDS_LEFT = 50;

const issued = z.object({ access_token: z.string().min(1), expires_in: z.coerce.number() });

export class Api {
  readonly route: Route;
  readonly token = new Token(() => this.#fetchToken());
  #aheadMs = 0;

  constructor(private readonly config: QqConfig) {
    this.route = { name: QQ, proxy: config.proxy };
  }

  /** The time on QQ's clock, to the second. A wrong clock here must not make every message look too old to answer. */
  now(): number {
    return Date.now() + this.#aheadMs;
  }

  async call<Result>(path: string, shape: z.ZodType<Result>, options: RequestOptions = {}): Promise<Result> {
    const answer = await this.token.use(
      (token) =>
        request(this.route, this.config.apiRoot + path, { ...options, headers: { authorization: `QQBot ${token}` } }),
      (first) => causeOf(refusalIn(first)) === 'token',
    );
    return this.#read(answer, shape);
  }

  /** Throws unless an address that QQ named is one of its own. */
  requireOwn(address: string): string {
    if (this.#isOwn(address)) return address;
    throw untrustedAddress(QQ, 'permanent');
  }

  /** A file's address may come without a scheme, or with `http`. */
  async download(address: string, signal: AbortSignal): Promise<Buffer> {
    const url = address.replace(/^(?:(?:http:)?\/\/|(?!\w+:\/\/))/, `${new URL(this.config.apiRoot).protocol}//`);
    return (await download(this.route, url, (each) => this.#isOwn(each), { signal })).body;
  }

  #isOwn(address: string): boolean {
    return isOwnAddress(address, DOMAINS, [this.config.apiRoot]);
  }

  async #fetchToken(): Promise<{ token: string; goodForMs: number }> {
    const { appId, secret, apiRoot, tokenRoot = apiRoot } = this.config;
    const json = { appId, clientSecret: secret };
    const answer = await request(this.route, `${tokenRoot}/app/getAppAccessToken`, { json });
    const { access_token, expires_in } = this.#read(answer, issued);
    return { token: access_token, goodForMs: (expires_in - RENEW_WITH_SECONDS_LEFT) * 1000 };
  }

  #read<Result>(answer: HttpResponse, shape: z.ZodType<Result>): Result {
    this.#aheadMs = Date.parse(answer.headers.get('date') ?? '') - Date.now() || 0;
    const refusal = refusalIn(answer);
    if (refusal) throw refusal;
    const result = shape.safeParse(answer.json());
    if (!result.success) throw unexpectedResponse(QQ);
    return result.data;
  }
}
