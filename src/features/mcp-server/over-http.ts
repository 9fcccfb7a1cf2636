// Serves MCP's streamable HTTP on loopback. Every request must pass the checks in `system/guard.ts`.
import { randomUUID } from 'node:crypto';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { type Text, t } from '../../i18n/text.ts';
import { refusalOf } from '../../system/guard.ts';
import { keepListening, type ListeningDependencies, REQUEST_TIMEOUTS } from '../../system/listening.ts';
import { MAX_MESSAGE_BYTES, MCP_PATH } from './addresses.ts';
import type { Clients } from './clients.ts';
import { serverFor } from './server.ts';

/** Few clients end their session, so at this limit the least recently used idle session is closed. */
const MAX_SESSIONS = 64;

interface Session {
  transport: StreamableHTTPServerTransport;
  /** How many of its connections are open. */
  connections: number;
}

interface Dependencies extends ListeningDependencies {
  clients: Clients;
  token(): string;
  isEnabled(): boolean;
}

function refuse(response: ServerResponse, status: number, message: string): void {
  // Closing the connection avoids reading the rest of a refused body.
  response.writeHead(status, { 'content-type': 'application/json', connection: 'close' });
  response.end(JSON.stringify({ jsonrpc: '2.0', id: null, error: { code: -32_000, message } }));
}

function failureText(why: string): Text {
  return t(
    `⚠️ MCP clients cannot connect over HTTP: ${why}. Free the port, or change \`mcp.serve.port\`.`,
    `⚠️ MCP 客户端无法通过 HTTP 连接：${why}。请释放端口，或修改 \`mcp.serve.port\`。`,
  );
}

/** It listens from when it is made until it is closed. */
export class HttpListener {
  /** The least recently used first. */
  readonly #sessions = new Map<string, Session>();
  readonly #stopListening: () => void;

  constructor(
    private readonly deps: Dependencies,
    port: number,
  ) {
    const server = createServer(REQUEST_TIMEOUTS, (request, response) =>
      this.#serve(request, response).catch((error: unknown) => {
        deps.log.warn({ err: error }, 'an MCP request failed');
        response.destroy();
      }),
    );
    this.#stopListening = keepListening(server, { name: 'MCP clients', host: '127.0.0.1', port, failureText }, deps);
  }

  close(): void {
    for (const { transport } of this.#sessions.values()) void transport.close();
    this.#stopListening();
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const refusal = refusalOf(request.headers, this.deps.token());
    if (refusal) return refuse(response, refusal.status, `${refusal.reason} See "nodgate mcp --print".`);
    if (!this.deps.isEnabled()) return refuse(response, 503, 'The MCP server has been turned off.');
    if (request.url?.split('?')[0] !== MCP_PATH) return refuse(response, 404, `MCP is served at ${MCP_PATH}.`);
    const id = request.headers['mcp-session-id']?.toString();
    if (id === undefined && !this.#makeRoom()) return refuse(response, 503, 'Too many clients are connected.');
    const session = id === undefined ? await this.#begin() : this.#resume(id);
    if (!session) return refuse(response, 404, 'That session has ended. Initialize a new one.');

    const dropped = new AbortController();
    session.connections++;
    response.on('close', () => {
      session.connections--;
      dropped.abort();
    });
    const auth = { token: '', clientId: '', scopes: [], extra: { dropped: dropped.signal } };
    await session.transport.handleRequest(Object.assign(request, { auth }), response);
  }

  /** Creates a session. It is kept only if the request turns out to be an `initialize`. */
  async #begin(): Promise<Session> {
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      maxRequestBodySize: MAX_MESSAGE_BYTES,
      onsessioninitialized: (id) => void this.#sessions.set(id, session),
    });
    const session: Session = { transport, connections: 0 };
    transport.onclose = () => this.#sessions.delete(transport.sessionId ?? '');
    await serverFor(this.deps.clients, (id) => transport.closeSSEStream(id)).connect(transport);
    return session;
  }

  #resume(id: string): Session | undefined {
    const session = this.#sessions.get(id);
    this.#sessions.delete(id);
    if (session) this.#sessions.set(id, session);
    return session;
  }

  #makeRoom(): boolean {
    if (this.#sessions.size < MAX_SESSIONS) return true;
    const idle = [...this.#sessions.values()].find(({ connections }) => connections === 0);
    void idle?.transport.close();
    return idle !== undefined;
  }
}
