// Every call to Discord. discord.js keeps track of the rate limits; waiting and trying again are left to the core.

import { createRequire } from 'node:module';
import type * as DiscordJs from 'discord.js';
import type { z } from 'zod';
import type { DiscordConfig } from '../../config/schema/channels/discord.ts';
import { SendError } from '../contract.ts';
import { unexpectedResponse } from '../kit/errors.ts';
import { download, isOwnAddress, type Route, request } from '../kit/request.ts';
import { DISCORD, Refusal, rateLimited } from './errors.ts';

const DOMAINS = ['discord.gg', 'discordapp.com', 'discordapp.net'];
const UPLOAD_DEADLINE_MS = 120_000;

type Library = Pick<typeof DiscordJs, 'REST' | 'DiscordAPIError' | 'HTTPError' | 'RateLimitError'>;
type Method = 'get' | 'post' | 'put' | 'patch' | 'delete';

/** Only the REST client of discord.js, in its build that brings no HTTP stack: a third of the whole's memory. */
function loadLibrary(): Library {
  const whole = createRequire(import.meta.url).resolve('discord.js');
  return createRequire(createRequire(whole).resolve('@discordjs/rest'))('./web.js');
}

export class Api {
  readonly route: Route;
  readonly #library = loadLibrary();
  readonly #rest: DiscordJs.REST;

  constructor(private readonly config: DiscordConfig) {
    this.route = { name: DISCORD, proxy: config.proxy };
    this.#rest = new this.#library.REST({
      api: `${config.apiRoot.replace(/\/api(\/v\d+)?$/, '')}/api`,
      retries: 0,
      rejectOnRateLimit: () => true,
      makeRequest: (url, { method, headers, body }) => this.#fetch(url, method, headers, body),
    });
  }

  async call(method: Method, path: `/${string}`, data?: DiscordJs.RequestData): Promise<unknown> {
    try {
      // The library forgets the token after one 401, and would then fail without asking Discord.
      return await this.#rest.setToken(this.config.token)[method](path, data);
    } catch (error) {
      throw this.#translated(error);
    }
  }

  /** Like `call`, but validates the response and returns it. */
  async request<Answer>(schema: z.ZodType<Answer>, ...call: Parameters<Api['call']>): Promise<Answer> {
    const answer = schema.safeParse(await this.call(...call));
    if (!answer.success) throw unexpectedResponse(DISCORD);
    return answer.data;
  }

  isOwn(address: string): boolean {
    return isOwnAddress(address, DOMAINS, [this.config.apiRoot]);
  }

  async download(url: string, signal: AbortSignal): Promise<Buffer> {
    return (await download(this.route, url, (address) => this.isOwn(address), { signal })).body;
  }

  close(): void {
    this.#rest.clearHashSweeper();
    this.#rest.clearHandlerSweeper();
  }

  async #fetch(url: string, method: string | undefined, headers: unknown, body: unknown): Promise<Response> {
    const answer = await request(this.route, url, {
      method,
      headers: headers as Record<string, string>,
      ...(typeof body === 'string' && { body: Buffer.from(body) }),
      ...(body instanceof FormData && { body, deadlineMs: UPLOAD_DEADLINE_MS }),
    });
    // The library would take a redirect for success.
    if (answer.status >= 300 && answer.status < 400) throw unexpectedResponse(DISCORD);
    return new Response(answer.body.length > 0 ? answer.body : null, answer);
  }

  /** The library's errors are not kept as a cause: they hold the text that was sent, and an interaction's token. */
  #translated(error: unknown): SendError {
    const { DiscordAPIError, HTTPError, RateLimitError } = this.#library;
    if (error instanceof SendError) return error;
    if (error instanceof RateLimitError) return rateLimited(Math.max(error.retryAfter, error.timeToReset));
    if (error instanceof DiscordAPIError) return new Refusal(error.status, error.code, error.message);
    if (error instanceof HTTPError) return new Refusal(error.status);
    // Any other error means that the library could not parse the response.
    return unexpectedResponse(DISCORD);
  }
}
