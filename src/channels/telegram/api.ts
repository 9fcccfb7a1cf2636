// Every request to Telegram passes through here: it has a deadline, and fails with a `SendError` free of the token.
import http from 'node:http';
import https from 'node:https';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import type { TelegramConfig } from '../../config/schema-channels/telegram.ts';
import { t } from '../../i18n/text.ts';
import { agentVia, proxyFor } from '../../system/http.ts';
import { SendError } from '../contract.ts';
import { notTelegram, sendErrorFrom, TOO_BIG_TO_DOWNLOAD, unreachable } from './errors.ts';

const DEADLINE_MS = 30_000;
const SLOWEST_BYTES_PER_MS = 100;
const MOST_DOWNLOAD_BYTES = 20 * 1024 * 1024;

/** The part of telegraf's client that is used. Its own typings stop at an older Bot API. */
interface Client {
  options: { apiRoot: string; agent: http.Agent };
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

  /** For a call whose result does not matter. */
  async call(method: string, params: object, options: CallOptions = {}): Promise<void> {
    await this.ask(method, params, z.unknown(), options);
  }

  ask<Result>(method: string, params: object, result: z.ZodType<Result>, options: CallOptions = {}): Promise<Result> {
    return this.#request(options, async (client, signal) => {
      const parsed = result.safeParse(await client.callApi(method, params, { signal }));
      if (!parsed.success) throw notTelegram();
      return parsed.data;
    });
  }

  async download(fileId: string, signal: AbortSignal): Promise<Buffer> {
    const file = await this.ask('getFile', { file_id: fileId }, z.object({ file_path: z.string() }), { signal });
    return this.#request({ signal, deadlineMs: transferDeadlineMs(MOST_DOWNLOAD_BYTES) }, ({ options }, limited) => {
      const url = new URL(`./file/bot${this.config.token}/${file.file_path}`, options.apiRoot);
      return fetchFile(url, options.agent, limited);
    });
  }

  async #request<Result>(
    { signal, deadlineMs = DEADLINE_MS }: CallOptions,
    perform: (client: Client, signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    // Not `AbortSignal.any`: on Node 20 a long-lived signal keeps a trace of every one made from it.
    const request = new AbortController();
    const abort = (): void => request.abort();
    const timer = setTimeout(abort, deadlineMs);
    signal?.addEventListener('abort', abort);
    let client: Client | undefined;
    try {
      this.#client ??= connect(this.config);
      client = await this.#client;
      signal?.throwIfAborted();
      return await perform(client, request.signal);
    } catch (error) {
      if (signal?.aborted) throw new SendError('retry', t('The request was cancelled.', '请求已取消。'));
      if (!request.signal.aborted) throw sendErrorFrom(error, this.config.token);
      if (client) dropIdleSockets(client.options.agent);
      throw unreachable('ETIMEDOUT');
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    }
  }
}

async function connect({ token, apiRoot, proxy: configuredProxy }: TelegramConfig): Promise<Client> {
  const proxy = proxyFor(apiRoot, configuredProxy);
  const { Agent } = apiRoot.startsWith('https:') ? https : http;
  // Without the last slash, a path in the root is lost.
  const client = new (clientClass())(token, { apiRoot: apiRoot.replace(/\/*$/, '/') });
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

async function fetchFile(url: URL, agent: http.Agent, signal: AbortSignal): Promise<Buffer> {
  const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
    // A request that is still waiting for its proxy does not notice the signal.
    signal.addEventListener('abort', () => reject(signal.reason));
    (url.protocol === 'https:' ? https : http).get(url, { agent, signal }, resolve).on('error', reject);
  });
  const status = response.statusCode ?? 0;
  if (status !== 200) {
    response.destroy();
    throw new SendError(
      status === 429 || status >= 500 ? 'retry' : 'permanent',
      t(
        `Telegram did not hand over the file (HTTP ${status}). Send it again.`,
        `没能从 Telegram 取到文件（HTTP ${status}）。请重新发送。`,
      ),
    );
  }
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of response) {
    bytes += chunk.length;
    if (bytes > MOST_DOWNLOAD_BYTES) throw new SendError('permanent', TOO_BIG_TO_DOWNLOAD);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
