// Every request to Slack passes through here. Slack's SDK is not used: it retries by itself, posts included.
import { z } from 'zod';
import type { SlackConfig } from '../../config/schema/channels/slack.ts';
import { t } from '../../i18n/text.ts';
import { SendError } from '../contract.ts';
import { isTemporaryStatus, unavailable, unexpectedResponse, untrustedAddress } from '../kit/errors.ts';
import { download, type HttpResponse, isOwnAddress, type RequestOptions, type Route, request } from '../kit/request.ts';
import { BAD_APP_TOKEN, isRefusal, lacksScopes, Refusal, rateLimited, SLACK } from './errors.ts';

const DOMAINS = ['slack.com'];
/** The only host that is sent the token with a download. A file from another service has that service's address. */
const FILE_DOMAINS = ['files.slack.com'];
const UPLOAD_DEADLINE_MS = 120_000;
const NOT_IN_SLACK = t(
  'Slack only links to it, or does not let apps read it. Upload the file itself.',
  'Slack 里只有它的链接，或不允许应用读取。请直接上传文件。',
);

const outcome = z.object({ ok: z.boolean(), error: z.string().optional(), needed: z.string().optional() });
const identity = z.object({ user_id: z.string(), team_id: z.string() });
const socket = z.object({ url: z.string() });

export interface Identity {
  userId: string;
  teamId: string;
  /** Absent if a relay dropped the header that lists them. */
  scopes?: string[];
}

type Fields = Record<string, string | number | boolean | object | undefined>;
type Options = Pick<RequestOptions, 'signal' | 'deadlineMs'>;

/** A refusal comes with HTTP 200. */
function read<Result>(answer: HttpResponse, shape: z.ZodType<Result>): Result {
  const { status, headers } = answer;
  const body = answer.json();
  const { data } = outcome.safeParse(body);
  if (status === 429 || data?.error === 'ratelimited') throw rateLimited(headers);
  if (data?.error && !data.ok) throw new Refusal(data.error, data.needed);
  if (status >= 500) throw new SendError('retry', unavailable(SLACK, status));
  const result = shape.safeParse(body);
  if (!data?.ok || !result.success) throw unexpectedResponse(SLACK, status);
  return result.data;
}

export class Api {
  readonly route: Route;
  /** The bot, once `identify` has answered. */
  self: Identity | undefined;
  #aheadMs = 0;

  constructor(private readonly config: SlackConfig) {
    this.route = { name: SLACK, proxy: config.proxy };
  }

  /** The time on Slack's clock, to the second, for what has no `ts` of its own. */
  now(): number {
    return Date.now() + this.#aheadMs;
  }

  async call<Result>(method: string, fields: Fields, shape: z.ZodType<Result>, options?: Options): Promise<Result> {
    return read(await this.#post(method, this.config.token, fields, options), shape);
  }

  async identify(signal: AbortSignal): Promise<Identity> {
    const answer = await this.#post('auth.test', this.config.token, {}, { signal });
    // An app-level token passes this test, but has no user.
    if (this.config.token.startsWith('xapp-')) throw new Refusal('not_allowed_token_type');
    const { user_id: userId, team_id: teamId } = read(answer, identity);
    this.self = { userId, teamId, scopes: answer.headers.get('x-oauth-scopes')?.split(/, */) };
    return this.self;
  }

  /** An address that is good for one connection. */
  async socketAddress(signal: AbortSignal): Promise<string> {
    try {
      const { url } = read(await this.#post('apps.connections.open', this.config.appToken, {}, { signal }), socket);
      if (!isOwnAddress(url, DOMAINS, [this.config.apiRoot])) throw untrustedAddress(SLACK, 'retry');
      return url;
    } catch (error) {
      const isToken = (error instanceof Refusal && error.failure === 'sign-in') || isRefusal(error, 'missing_scope');
      throw isToken ? new SendError('sign-in', BAD_APP_TOKEN) : error;
    }
  }

  async upload(url: string, data: Buffer): Promise<void> {
    if (!isOwnAddress(url, DOMAINS, [this.config.apiRoot])) throw untrustedAddress(SLACK, 'permanent');
    const headers = { 'content-type': 'application/octet-stream' };
    const { status } = await request(this.route, url, { body: data, headers, deadlineMs: UPLOAD_DEADLINE_MS });
    if (status === 200) return;
    throw isTemporaryStatus(status)
      ? new SendError('retry', unavailable(SLACK, status))
      : new Refusal(`HTTP ${status}`);
  }

  async download(url: string, signal: AbortSignal): Promise<Buffer> {
    const isOwn = (address: string): boolean => isOwnAddress(address, FILE_DOMAINS, [this.config.apiRoot]);
    if (!isOwn(url)) throw new SendError('permanent', NOT_IN_SLACK);
    // Slack would answer with a sign-in page and HTTP 200, which cannot be told from an HTML file.
    if (this.self?.scopes?.includes('files:read') === false)
      throw new SendError('permanent', lacksScopes('files:read'));
    const headers = { authorization: `Bearer ${this.config.token}` };
    return (await download(this.route, url, isOwn, { headers, signal })).body;
  }

  async #post(method: string, token: string, fields: Fields, options?: Options): Promise<HttpResponse> {
    const form = new URLSearchParams();
    for (const [name, value] of Object.entries(fields))
      if (value !== undefined) form.set(name, typeof value === 'object' ? JSON.stringify(value) : String(value));
    const answer = await request(this.route, `${this.config.apiRoot}/${method}`, {
      ...options,
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/x-www-form-urlencoded' },
      body: Buffer.from(form.toString()),
    });
    this.#aheadMs = Date.parse(answer.headers.get('date') ?? '') - Date.now() || 0;
    return answer;
  }
}
