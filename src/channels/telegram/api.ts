// Every request to Telegram passes through here: it has a deadline, and fails with a `SendError` free of the token.

import http from 'node:http';
import https from 'node:https';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import type { TelegramConfig } from '../../config/schema/channels/telegram.ts';
import { agentVia, networkReason, proxyFor } from '../../system/http.ts';
import { abortingAfter } from '../kit/deadline.ts';
import { cancelled, unexpectedResponse } from '../kit/errors.ts';
import { download, isOwnAddress } from '../kit/request.ts';
import { sendErrorFrom, TELEGRAM, unreachable } from './errors.ts';

const DEADLINE_MS = 30_000;
const PROBE_MS = 5000;
const SLOWEST_BYTES_PER_MS = 100;
const MAX_DOWNLOAD_BYTES = 20 * 1024 * 1024;

/** The part of telegraf's client that is used. Its own typings stop at an older Bot API. */
interface Client {
  options: { agent: http.Agent };
  callApi(method: string, params: object, options: { signal: AbortSignal }): Promise<unknown>;
}

interface CallOptions {
  signal?: AbortSignal;
  deadlineMs?: number;
}

export function transferDeadlineMs(bytes: number): number {
  return DEADLINE_MS + bytes / SLOWEST_BYTES_PER_MS;
}

export class Api {
  #client: Promise<Client> | undefined;

  constructor(private readonly config: TelegramConfig) {}

  /** For a call whose result is not needed. */
  async call(method: string, params: object, options: CallOptions = {}): Promise<void> {
    await this.request(method, params, z.unknown(), options);
  }

  request<Result>(
    method: string,
    params: object,
    result: z.ZodType<Result>,
    options: CallOptions = {},
  ): Promise<Result> {
    const { signal, deadlineMs = DEADLINE_MS } = options;
    return abortingAfter(deadlineMs, signal, async (stop) => {
      let client: Client | undefined;
      try {
        this.#client ??= connect(this.config);
        client = await this.#client;
        signal?.throwIfAborted();
        const parsed = result.safeParse(await client.callApi(method, params, { signal: stop }));
        if (!parsed.success) throw unexpectedResponse(TELEGRAM);
        return parsed.data;
      } catch (error) {
        if (signal?.aborted) throw cancelled();
        if (stop.aborted && client) dropIdleSockets(client.options.agent);
        const failure = stop.aborted ? unreachable('ETIMEDOUT') : sendErrorFrom(error, this.config.token);
        const unanswered = stop.aborted || networkReason(error) === 'ECONNRESET';
        if (unanswered && /^send(?!MessageDraft)/.test(method))
          failure.mayHaveArrived = await this.#isReachable(signal);
        throw failure;
      }
    });
  }

  /**
   * Tells a lost response from an outage. In an outage nothing arrives, so a send can be retried without duplicates.
   */
  #isReachable(signal: AbortSignal | undefined): Promise<boolean> {
    return this.request('getMe', {}, z.unknown(), { signal, deadlineMs: PROBE_MS }).then(
      () => true,
      () => false,
    );
  }

  async download(fileId: string, signal: AbortSignal): Promise<Buffer> {
    const file = await this.request('getFile', { file_id: fileId }, z.object({ file_path: z.string() }), { signal });
    const { apiRoot, token, proxy } = this.config;
    const url = new URL(`./file/bot${token}/${file.file_path}`, withLastSlash(apiRoot)).href;
    const request = { signal, deadlineMs: transferDeadlineMs(MAX_DOWNLOAD_BYTES), maxBytes: MAX_DOWNLOAD_BYTES };
    return (await download({ name: TELEGRAM, proxy }, url, (each) => isOwnAddress(each, [], [apiRoot]), request)).body;
  }
}

/** Without it, a path in the root is lost. */
function withLastSlash(root: string): string {
  return root.replace(/\/*$/, '/');
}

async function connect({ token, apiRoot, proxy: configuredProxy }: TelegramConfig): Promise<Client> {
  const proxy = proxyFor(apiRoot, configuredProxy);
  const { Agent } = apiRoot.startsWith('https:') ? https : http;
  const client = new (clientClass())(token, { apiRoot: withLastSlash(apiRoot) });
  // Set afterwards, since the constructor discards the agent of an http:// root.
  client.options.agent = proxy ? await agentVia(proxy) : new Agent({ keepAlive: true, keepAliveMsecs: 10_000 });
  return client;
}

/** telegraf exports its client only together with its whole framework, which takes half as long again to load. */
function clientClass(): new (token: string, options: { apiRoot: string }) => Client {
  const require = createRequire(import.meta.url);
  return require(join(dirname(require.resolve('telegraf')), 'core/network/client.js')).default;
}

/** When one connection has gone silent, as after a laptop's sleep, the idle ones are likely dead too. */
function dropIdleSockets(agent: http.Agent): void {
  for (const socket of Object.values(agent.freeSockets).flat()) socket?.destroy();
}
