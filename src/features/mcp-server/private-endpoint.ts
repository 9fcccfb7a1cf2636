// Serves a set of tools to one program that the gateway itself has started, on a loopback port and with a token of its own.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import type { Core } from '../../gateway/core.ts';
import type { ToolEndpoint, ToolHost } from '../../gateway/feature.ts';
import { refusalOf } from '../../system/guard.ts';
import { REQUEST_TIMEOUTS } from '../../system/listening.ts';
import { MAX_MESSAGE_BYTES, MCP_PATH } from './addresses.ts';
import { serverOf } from './server.ts';

export async function servePrivately(
  { ports, store }: Pick<Core, 'ports' | 'store'>,
  host: ToolHost,
): Promise<ToolEndpoint> {
  const token = randomBytes(24).toString('base64url');
  store.secrets.learn([token]);

  /** It keeps no sessions, so a call ends when its connection does. */
  const serve = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const status = refusalOf(request.headers, token)?.status ?? (request.method === 'POST' ? undefined : 405);
    if (status) return void response.writeHead(status, { connection: 'close' }).end();
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: undefined,
      maxRequestBodySize: MAX_MESSAGE_BYTES,
    });
    response.on('close', () => void transport.close());
    await serverOf(host).connect(transport);
    await transport.handleRequest(request, response);
  };
  const server = createServer(REQUEST_TIMEOUTS, (request, response) =>
    serve(request, response).catch(() => response.destroy()),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  ports.add(port);
  return {
    url: `http://127.0.0.1:${port}${MCP_PATH}`,
    token,
    close: () => {
      ports.delete(port);
      server.close().closeAllConnections();
    },
  };
}
