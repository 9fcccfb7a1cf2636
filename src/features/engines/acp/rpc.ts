// JSON-RPC 2.0 with one message on each line, as the Agent Client Protocol uses it.
import type { Readable, Writable } from 'node:stream';
import { z } from 'zod';
import { messageOf, Problem } from '../../../i18n/problem.ts';
import { type Text, t } from '../../../i18n/text.ts';

/** A whole-file diff or a picture is one line. */
const MAX_LINE_LENGTH = 64 * 1024 * 1024;
const METHOD_NOT_FOUND = -32_601;
const INTERNAL_ERROR = -32_603;

const id = z.union([z.string(), z.number()]);
const message = z.object({
  id: id.nullish(),
  method: z.string().optional(),
  params: z.unknown().optional(),
  result: z.unknown().optional(),
  error: z.object({ code: z.number(), message: z.string(), data: z.unknown().optional() }).nullish(),
});
const cancelled = z.object({ requestId: id });

/** The other side answered a request with an error. */
export class RpcError extends Error {
  constructor(
    readonly code: number,
    text: string,
    readonly data?: unknown,
  ) {
    super(text);
  }
}

/** The agent broke down. `text` calls it "it", and `said` is what it printed about that. */
export class AgentFault extends Problem {
  constructor(
    text: Text,
    readonly said = '',
  ) {
    super(text);
  }
}

export interface Handlers {
  /** `withdrawn` aborts when the other side no longer wants the answer. */
  requests: Record<string, (params: unknown, withdrawn: AbortSignal) => Promise<unknown>>;
  notifications: Record<string, (params: unknown) => void>;
}

function parsed(line: string): z.infer<typeof message> | undefined {
  try {
    return message.parse(JSON.parse(line));
  } catch {
    // Some programs print a banner or a log line among their messages.
    return undefined;
  }
}

export class Rpc {
  handlers: Handlers = { requests: {}, notifications: {} };
  readonly #sent = new Map<unknown, { resolve(result: unknown): void; reject(error: Error): void }>();
  readonly #received = new Map<unknown, AbortController>();
  #lastId = 0;
  #failure: Error | undefined;

  constructor(
    private readonly output: Writable,
    input: Readable,
  ) {
    let rest = '';
    input.setEncoding('utf8').on('data', (chunk: string) => {
      const lines = chunk.split('\n');
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? '';
      for (const line of lines) this.#read(line);
      if (rest.length <= MAX_LINE_LENGTH) return;
      input.destroy();
      this.fail(new AgentFault(t('It sent a message that is too long.', '它发来的消息过长。')));
    });
  }

  request(method: string, params: object): Promise<unknown> {
    if (this.#failure) return Promise.reject(this.#failure);
    const requestId = ++this.#lastId;
    this.#write({ id: requestId, method, params });
    return new Promise((resolve, reject) => this.#sent.set(requestId, { resolve, reject }));
  }

  notify(method: string, params: object): void {
    this.#write({ method, params });
  }

  /** Rejects every open and later request. */
  fail(error: Error): void {
    this.#failure ??= error;
    for (const { reject } of this.#sent.values()) reject(this.#failure);
    this.#sent.clear();
  }

  #write(fields: object): void {
    if (!this.#failure) this.output.write(`${JSON.stringify({ jsonrpc: '2.0', ...fields })}\n`);
  }

  #read(line: string): void {
    const { id: requestId, method, params, result, error } = (!this.#failure && parsed(line)) || {};
    if (method === undefined) {
      const sent = this.#sent.get(requestId);
      this.#sent.delete(requestId);
      if (error) sent?.reject(new RpcError(error.code, error.message, error.data));
      else sent?.resolve(result);
    } else if (requestId !== undefined && requestId !== null) void this.#answer(requestId, method, params);
    else if (method === '$/cancel_request') this.#received.get(cancelled.safeParse(params).data?.requestId)?.abort();
    else if (Object.hasOwn(this.handlers.notifications, method)) this.handlers.notifications[method]?.(params);
  }

  async #answer(requestId: string | number, method: string, params: unknown): Promise<void> {
    const withdrawn = new AbortController();
    this.#received.set(requestId, withdrawn);
    try {
      if (!Object.hasOwn(this.handlers.requests, method)) throw new RpcError(METHOD_NOT_FOUND, 'Method not found');
      this.#write({ id: requestId, result: await this.handlers.requests[method]?.(params, withdrawn.signal) });
    } catch (error) {
      const code = error instanceof RpcError ? error.code : INTERNAL_ERROR;
      this.#write({ id: requestId, error: { code, message: messageOf(error) } });
    } finally {
      this.#received.delete(requestId);
    }
  }
}
