// Carries MCP between stdio and the running gateway. It outlives a restart of the gateway: the calls in flight fail,
// and the next one connects again and repeats the client's handshake.
import { createInterface } from 'node:readline';
import { z } from 'zod';
import { MAX_MESSAGE_BYTES, MCP_SOCKET } from '../features/mcp-server/addresses.ts';
import { Problem, textOf } from '../i18n/problem.ts';
import { t } from '../i18n/text.ts';
import { connectSocket, type Peer } from '../system/socket.ts';
import { warn } from './output.ts';

const HANDSHAKE_ID = 'nodgate-handshake';
/** For answers that are on their way when the input ends. */
const LINGER_MS = 1000;
const CODES = { parse: -32_700, invalid: -32_600, internal: -32_603 };

export const MCP_SERVER_OFF = t(
  'Nodgate\'s MCP server is off. To turn it on, put "mcp": { "serve": { "enabled": true } } in its config.json.',
  'Nodgate 的 MCP 服务未开启。要开启，请在 config.json 中加入 "mcp": { "serve": { "enabled": true } }。',
);
const NOT_RUNNING = t(
  'Nodgate is not running. Run "nodgate start" first.',
  'Nodgate 没有在运行。请先运行“nodgate start”。',
);
const CONNECTION_LOST =
  'Nodgate stopped, or its MCP server was turned off, before it answered. Any card is void, but a call that had begun may have had its effect.';

const id = z.union([z.string(), z.number()]);
const envelope = z.looseObject({ id: id.nullish(), method: z.string().optional() });
const cancellation = z.object({ method: z.literal('notifications/cancelled'), params: z.object({ requestId: id }) });

type Id = z.infer<typeof id>;
type Message = z.infer<typeof envelope>;

function parseMessage(line: string): Message | undefined {
  try {
    return envelope.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

function fail(request: Id | null, code: number, message: string): void {
  console.log(JSON.stringify({ jsonrpc: '2.0', id: request, error: { code, message } }));
}

export class Relay {
  readonly #unanswered = new Set<Id>();
  #gateway: Peer<Message, Message> | undefined;
  #handshake: Message | undefined;
  #hasServed = false;
  #onAnswered = (): void => {};

  constructor(private readonly home: string) {}

  /** Resolves to the exit code once the input ends. */
  async run(): Promise<number> {
    await this.#connect().catch((error: unknown) => warn(textOf(error)));
    for await (const line of createInterface({ input: process.stdin })) if (line.trim()) await this.#forward(line);
    await new Promise<void>((resolve) => {
      setTimeout(resolve, LINGER_MS);
      this.#onAnswered = () => this.#unanswered.size === 0 && resolve();
      this.#onAnswered();
    });
    return this.#hasServed ? 0 : 1;
  }

  async #forward(line: string): Promise<void> {
    const message = parseMessage(line);
    if (!message) return fail(null, CODES.parse, 'Each line must be one JSON-RPC message.');
    const request = message.method === undefined ? undefined : (message.id ?? undefined);
    if (Buffer.byteLength(line) > MAX_MESSAGE_BYTES)
      return fail(request ?? null, CODES.invalid, `A message may be at most ${MAX_MESSAGE_BYTES} bytes.`);
    try {
      const gateway = this.#gateway ?? (await this.#connect());
      if (request !== undefined) this.#unanswered.add(request);
      gateway.send(message);
    } catch (error) {
      if (request !== undefined) fail(request, CODES.internal, textOf(error).en);
      return;
    }
    if (message.method === 'initialize') this.#handshake = message;
    const cancelled = cancellation.safeParse(message).data;
    if (cancelled) this.#unanswered.delete(cancelled.params.requestId);
  }

  async #connect(): Promise<Peer<Message, Message>> {
    const gateway = await connectSocket<Message, Message>(this.home, MCP_SOCKET, envelope);
    if (!gateway) throw new Problem(NOT_RUNNING);
    const messages = gateway.messages[Symbol.asyncIterator]();
    const greeting = await messages.next();
    if (greeting.done) throw new Problem(NOT_RUNNING);
    if (!greeting.value.serving) {
      await messages.return?.();
      throw new Problem(MCP_SERVER_OFF);
    }
    if (this.#handshake) {
      gateway.send({ ...this.#handshake, id: HANDSHAKE_ID });
      if ((await messages.next()).done) throw new Problem(NOT_RUNNING);
      gateway.send({ jsonrpc: '2.0', method: 'notifications/initialized' });
    }
    this.#gateway = gateway;
    this.#hasServed = true;
    void this.#listen(gateway);
    return gateway;
  }

  async #listen({ messages }: Peer<Message, Message>): Promise<void> {
    for await (const message of messages) {
      console.log(JSON.stringify(message));
      if (message.method === undefined && this.#unanswered.delete(message.id ?? '')) this.#onAnswered();
    }
    this.#gateway = undefined;
    for (const request of this.#unanswered) fail(request, CODES.internal, CONNECTION_LOST);
    this.#unanswered.clear();
    this.#onAnswered();
  }
}
