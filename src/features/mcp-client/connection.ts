// One run of a local server, or one session with a remote one. An ended connection is replaced, never reopened.

import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  type ClientRequest,
  ErrorCode,
  McpError,
  ResultSchema,
  ToolListChangedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import type { McpServerConfig } from '../../config/schema/mcp.ts';
import type { Core } from '../../gateway/core.ts';
import { clipped, duration } from '../../i18n/format.ts';
import { VERSION } from '../../system/package.ts';
import { tailOf } from '../../tools/spill.ts';
import { endSession, isSessionGone, remoteReason, remoteTransport, streamFault, suggestsLegacy } from './remote.ts';
import { ProcessTransport } from './stdio.ts';

/** Long enough for `npx` or `uvx` to download a server. */
const START_TIMEOUT_MS = 120_000;
const MAX_PAGES = 200;

const page = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });

export type Dependencies = Pick<Core, 'home' | 'env' | 'mask'>;

/** `unread`: the session had expired, so the request is safe to send again. `unknown`: it may have been carried out. */
export type Outcome = { result: unknown } | { failure: 'unread' | 'refused' | 'unknown'; reason: string };

export class Connection {
  /** Why it takes no more requests. */
  fault: string | undefined;
  /** Its tools have not been listed since they last changed. */
  isStale = true;
  readonly #client = new Client({ name: 'nodgate', version: VERSION });
  #transport: Transport | undefined;
  #pending = 0;
  #interrupt: ((error: Error) => void) | undefined;

  constructor(
    private readonly config: McpServerConfig,
    private readonly deps: Dependencies,
  ) {
    this.#client.setNotificationHandler(ToolListChangedNotificationSchema, () => {
      this.isStale = true;
    });
  }

  async open(): Promise<void> {
    const timer = setTimeout(
      () => this.close(this.#reasonFor(`It did not start within ${duration(START_TIMEOUT_MS).en}.`)),
      START_TIMEOUT_MS,
    );
    try {
      await new Promise<void>((resolve, reject) => {
        this.#interrupt = reject;
        this.#connect(this.config).then(resolve, reject);
      });
    } catch (error) {
      this.close(this.#reasonFor(error));
      throw new Error(this.fault);
    } finally {
      clearTimeout(timer);
    }
    this.#client.onclose = () => this.close(this.#reasonFor('It closed the connection.'));
    this.#client.onerror = (error) => void this.#onStreamError(error);
  }

  /** The server's tool definitions, not yet validated. */
  async list(): Promise<unknown[]> {
    this.isStale = false;
    const tools: unknown[] = [];
    if (!this.#client.getServerCapabilities()?.tools) return tools;
    let cursor: string | undefined;
    for (let count = 0; count < MAX_PAGES; count++) {
      const outcome = await this.#request({ method: 'tools/list', params: { cursor } });
      if ('failure' in outcome) throw new Error(outcome.reason);
      const listed = page.safeParse(outcome.result).data;
      if (!listed) throw new Error('Its list of tools is malformed.');
      tools.push(...listed.tools);
      if (!listed.nextCursor) return tools;
      cursor = listed.nextCursor;
    }
    throw new Error('Its list of tools does not end.');
  }

  async call(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<Outcome> {
    signal.throwIfAborted();
    // The SDK never removes its abort listener, and would cancel calls that ended long ago.
    // So each call has its own signal.
    const controller = new AbortController();
    const stop = (): void => controller.abort('The user stopped it.');
    signal.addEventListener('abort', stop);
    const options = { signal: controller.signal, onprogress: () => {}, resetTimeoutOnProgress: true };
    const outcome = await this.#request({ method: 'tools/call', params: { name, arguments: input } }, options);
    signal.removeEventListener('abort', stop);
    return 'failure' in outcome && signal.aborted ? { failure: 'unknown', reason: 'It was told to stop.' } : outcome;
  }

  close(why: string): void {
    this.fault ??= why;
    this.#interrupt?.(new Error(why));
    const transport = this.#transport;
    this.#transport = undefined;
    if (transport) void endSession(transport).then(() => transport.close());
  }

  async #connect(config: McpServerConfig): Promise<void> {
    const transport = config.url ? await remoteTransport(config) : new ProcessTransport(config, this.deps);
    if (this.fault) return;
    this.#transport = transport;
    try {
      await this.#client.connect(transport, { timeout: 2 * START_TIMEOUT_MS });
    } catch (error) {
      if (config.isLegacy || !suggestsLegacy(error)) throw error;
      await this.#client.close();
      await this.#connect({ ...config, isLegacy: true }).catch(() => Promise.reject(error));
    }
  }

  async #request(request: ClientRequest, options: RequestOptions = {}): Promise<Outcome> {
    const [transport, timeout] = [this.#transport, this.config.timeoutMs];
    if (!transport || this.fault) return { failure: 'unread', reason: this.fault ?? 'It is not connected.' };
    this.#pending++;
    try {
      // `callTool` is not used: it discards the result of a call that ran if any part of it does not match the schema.
      return { result: await this.#client.request(request, ResultSchema, { timeout, ...options }) };
    } catch (error) {
      if (error instanceof McpError && error.code === ErrorCode.RequestTimeout)
        return { failure: 'unknown', reason: `It timed out after ${duration(timeout).en} without progress.` };
      if (error instanceof McpError && this.#client.transport)
        return { failure: 'refused', reason: this.deps.mask(error.message) };
      const reason = error instanceof McpError && this.fault ? this.fault : this.#reasonFor(error);
      this.fault ??= reason;
      return { failure: isSessionGone(error, transport) ? 'unread' : 'unknown', reason };
    } finally {
      // One failed request must not cut off the others that are under way.
      if (--this.#pending === 0 && this.fault) this.close(this.fault);
    }
  }

  async #onStreamError(error: Error): Promise<void> {
    const fault = streamFault(error);
    if (fault === 'suspect') await this.#request({ method: 'ping' });
    if (fault !== 'fatal' && !(fault && this.fault)) return;
    this.fault = `The connection was lost. ${this.fault ?? ''}`.trim();
    this.close(this.fault);
  }

  #reasonFor(error: unknown): string {
    const { mask } = this.deps;
    const local = this.#transport instanceof ProcessTransport ? this.#transport : undefined;
    const reason = clipped(mask(local?.endReason ?? remoteReason(error)), 400);
    return local?.stderrTail ? `${reason} It last printed:\n${tailOf(mask(local.stderrTail), 1500)}` : reason;
  }
}
