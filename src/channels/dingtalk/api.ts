// Every request to DingTalk that needs the app's credentials.

import { z } from 'zod';
import type { DingtalkConfig } from '../../config/schema/channels/dingtalk.ts';
import { VERSION } from '../../system/package.ts';
import type { Moment } from '../contract.ts';
import { isTemporaryStatus, unexpectedResponse, untrustedAddress } from '../kit/errors.ts';
import { download, type HttpResponse, isOwnAddress, type Route, request } from '../kit/request.ts';
import { Token } from '../kit/token.ts';
import { apiError, busy, DINGTALK, isStaleToken, refusal, signInError } from './errors.ts';

const DOMAINS = ['dingtalk.com'];
/** Files are kept in Alibaba Cloud's object storage. */
const FILE_DOMAINS = [...DOMAINS, 'aliyuncs.com'];
/** Without it, some answers are XML. */
const ACCEPT = { accept: 'application/json' };
const TOKEN_MARGIN_SECONDS = 300;
const UPLOAD_DEADLINE_MS = 120_000;
const STALE_TOKEN_CODES = [40014, 42001];

const granted = z.object({ accessToken: z.string(), expireIn: z.number() });
const opened = z.object({ endpoint: z.string(), ticket: z.string() });
const located = z.object({ downloadUrl: z.string() });
/** How the older host answers, with HTTP 200 whatever the outcome. */
export const resultSchema = z.object({ errcode: z.number(), errmsg: z.string().catch('') });
const uploaded = resultSchema.extend({ media_id: z.string().optional() });

/**
 * The latest time at which DingTalk can have accepted a send. The body has no time and this machine's clock may be
 * wrong, so the `Date` header is used, which has whole seconds. Without it, no answer counts as later.
 */
export function acceptedAt({ headers }: HttpResponse): Moment {
  const second = Date.parse(headers.get('date') ?? '');
  return { time: Number.isNaN(second) ? Number.MAX_SAFE_INTEGER : second + 1000 };
}

export class Api {
  readonly route: Route;
  readonly robotCode: string;
  readonly #root: string;
  readonly token = new Token(async () => {
    const { appId: appKey, secret: appSecret } = this.config;
    const { accessToken, expireIn } = await this.#signIn('/v1.0/oauth2/accessToken', { appKey, appSecret }, granted);
    return { token: accessToken, goodForMs: (expireIn - TOKEN_MARGIN_SECONDS) * 1000 };
  });

  constructor(private readonly config: DingtalkConfig) {
    this.route = { name: DINGTALK, proxy: config.proxy };
    this.robotCode = config.robotCode ?? config.appId;
    this.#root = config.apiRoot ?? 'https://api.dingtalk.com';
  }

  isOwn(address: string, domains = DOMAINS): boolean {
    return isOwnAddress(address, domains, [this.config.apiRoot]);
  }

  /** Where to open a socket that brings these topics. The address works once. */
  async socketAddress(topics: string[], signal: AbortSignal): Promise<string> {
    const { appId: clientId, secret: clientSecret } = this.config;
    const subscriptions = topics.map((topic) => ({ type: 'CALLBACK', topic }));
    const json = { clientId, clientSecret, ua: `nodgate/${VERSION}`, subscriptions };
    const { endpoint, ticket } = await this.#signIn('/v1.0/gateway/connections/open', json, opened, signal);
    if (!this.isOwn(endpoint)) throw untrustedAddress(DINGTALK, 'retry');
    const url = new URL(endpoint);
    url.searchParams.set('ticket', ticket);
    return url.href;
  }

  /** Resolves only for a success that has this `shape`. */
  async call<Body>(
    path: string,
    json: object,
    shape: z.ZodType<Body>,
    options: { method?: 'PUT'; signal?: AbortSignal; deadlineMs?: number } = {},
  ): Promise<{ body: Body; moment: Moment }> {
    const answer = await this.token.use((token) => {
      const headers = { ...ACCEPT, 'x-acs-dingtalk-access-token': token };
      return request(this.route, this.#root + path, { ...options, json, headers });
    }, isStaleToken);
    if (answer.status !== 200) throw apiError(answer);
    return { body: bodyOf(answer, shape), moment: acceptedAt(answer) };
  }

  /** Resolves to the id by which a message can carry the file. */
  async upload(type: 'image' | 'file', name: string, data: Buffer): Promise<string> {
    const body = new FormData();
    body.set('media', new Blob([new Uint8Array(data)]), name);
    const root = this.config.apiRoot ?? 'https://oapi.dingtalk.com';
    const answer = await this.token.use(
      (token) => {
        const query = new URLSearchParams({ access_token: token, type });
        return request(this.route, `${root}/media/upload?${query}`, { body, deadlineMs: UPLOAD_DEADLINE_MS });
      },
      (each) => STALE_TOKEN_CODES.includes(resultSchema.safeParse(each.json()).data?.errcode ?? 0),
    );
    if (isTemporaryStatus(answer.status)) throw busy();
    const { errcode, errmsg, media_id } = bodyOf(answer, uploaded);
    if (errcode === 0 && media_id) return media_id;
    throw errcode === -1 ? busy() : refusal('permanent', `${errcode}: ${errmsg}`).withCode(errcode);
  }

  async download(downloadCode: string, signal: AbortSignal): Promise<Buffer> {
    const json = { downloadCode, robotCode: this.robotCode };
    const { downloadUrl } = (await this.call('/v1.0/robot/messageFiles/download', json, located, { signal })).body;
    const isOwn = (address: string): boolean => this.isOwn(address, FILE_DOMAINS);
    // The storage is often named with `http:`, and serves the same address over TLS.
    const address = isOwn(downloadUrl) ? downloadUrl : downloadUrl.replace(/^http:/, 'https:');
    return (await download(this.route, address, isOwn, { signal })).body;
  }

  async #signIn<Body>(path: string, json: object, shape: z.ZodType<Body>, signal?: AbortSignal): Promise<Body> {
    const answer = await request(this.route, this.#root + path, { json, headers: ACCEPT, signal });
    if (answer.status !== 200) throw signInError(answer);
    return bodyOf(answer, shape);
  }
}

export function bodyOf<Body>(answer: HttpResponse, shape: z.ZodType<Body>): Body {
  const parsed = shape.safeParse(answer.json());
  if (!parsed.success) throw unexpectedResponse(DINGTALK, answer.status);
  return parsed.data;
}
