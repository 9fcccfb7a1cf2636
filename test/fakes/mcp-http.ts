import { randomUUID } from 'node:crypto';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { listen } from '../support/util.ts';
import { mcpServer } from './mcp-tools.mjs';

export const MCP_TOKEN = 'open-sesame-street';

/** The fake's tools on loopback: streamable HTTP at /mcp, and the older transport at /sse. */
export async function startMcpHttp(more = []) {
  const notes = [];
  const sessions = new Map();
  const serve = (transport) => mcpServer((line) => notes.push(line), more).connect(transport);
  const { server, url } = await listen(async (request, bytes, response) => {
    if (request.headers.authorization !== `Bearer ${MCP_TOKEN}`) return response.writeHead(401).end();
    const { pathname, searchParams } = new URL(request.url, url);
    const body = bytes.length ? JSON.parse(bytes) : undefined;
    const id = request.headers['mcp-session-id'] ?? searchParams.get('sessionId');
    if (id && !sessions.has(id)) return response.writeHead(404).end('Session not found');
    if (pathname === '/messages') return sessions.get(id).handlePostMessage(request, response, body);
    if (pathname === '/sse') {
      if (request.method !== 'GET') return response.writeHead(405).end();
      const legacy = new SSEServerTransport('/messages', response);
      sessions.set(legacy.sessionId, legacy);
      return serve(legacy);
    }
    if (fake.failAfterCall && body?.method === 'tools/call') {
      notes.push(body.params.name);
      return response.writeHead(502).end('Bad gateway');
    }
    const transport =
      sessions.get(id) ??
      new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (fresh) => void sessions.set(fresh, transport),
      });
    if (!id) await serve(transport);
    await transport.handleRequest(request, response, body);
  });
  const config = { url: `${url}/mcp`, headers: { Authorization: `Bearer ${MCP_TOKEN}` } };
  const fake = { server, url, notes, sessions, config, failAfterCall: false };
  return fake;
}
