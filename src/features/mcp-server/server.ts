// The MCP server for one connection, over either transport. It gives a client no way to answer a card.
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  CallToolRequestSchema,
  type CallToolResult,
  ListToolsRequestSchema,
  type RequestId,
} from '@modelcontextprotocol/sdk/types.js';
import type { ToolHost } from '../../gateway/feature.ts';
import { VERSION } from '../../system/package.ts';
import type { ToolResult } from '../../tools/contract.ts';
import type { Clients } from './clients.ts';

const FIRST_PROGRESS_MS = 1000;
const PROGRESS_MS = 10_000;

const INSTRUCTIONS = `Nodgate reaches its owner in their chat app, and works on their computer under their policy. A call \
may wait a long time for their answer. find_tools may name these, which cannot be used over MCP:`;

function resultOf({ text, images = [], failed }: ToolResult): CallToolResult {
  return {
    isError: failed === true,
    content: [
      { type: 'text', text },
      ...images.map(({ base64, mediaType }) => ({ type: 'image' as const, data: base64, mimeType: mediaType })),
    ],
  };
}

/** Calls `report` at intervals. Returns a function that stops the reports. */
function reportProgress(report: (progress: number) => void): () => void {
  let progress = 0;
  const next = (): void => {
    report(++progress);
    timer = setTimeout(next, PROGRESS_MS);
  };
  let timer = setTimeout(next, FIRST_PROGRESS_MS);
  return () => clearTimeout(timer);
}

/** For an external client, with a session of its own. */
export function serverFor(clients: Clients, onCancelled?: (id: RequestId) => void): Server {
  const client = clients.connect();
  const host: ToolHost = {
    instructions: `${INSTRUCTIONS} ${clients.unavailableTools().join(', ')}.`,
    tools: () => clients.tools(),
    call: async (...given) => {
      const { state, text, images, edited } = await client.call(...given);
      const note = edited === undefined ? '' : `The owner changed the input to ${JSON.stringify(edited)}.\n`;
      return { text: note + text, images, failed: state !== 'done' };
    },
  };
  return Object.assign(serverOf(host, onCancelled), { onclose: () => client.disconnect() });
}

/** A cancelled request gets no response, so `onCancelled` is the only sign that it has ended. */
export function serverOf(host: ToolHost, onCancelled?: (id: RequestId) => void): Server {
  const server = new Server(
    { name: 'nodgate', version: VERSION },
    { capabilities: { tools: {} }, instructions: host.instructions },
  );
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: host.tools().map(({ name, description, schema }) => ({
      name,
      description,
      inputSchema: { ...schema, type: 'object' as const },
    })),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, extra) => {
    // Over HTTP a session outlives its connections, so each request brings a signal for its own.
    const dropped = extra.authInfo?.extra?.dropped;
    const signal = dropped instanceof AbortSignal ? AbortSignal.any([extra.signal, dropped]) : extra.signal;
    const progressToken = params._meta?.progressToken;
    const stop = reportProgress((progress) => {
      if (progressToken === undefined) return;
      const update = { progressToken, progress, message: 'Running, or waiting for the owner.' };
      extra.sendNotification({ method: 'notifications/progress', params: update }).catch(() => {});
    });
    try {
      const name = server.getClientVersion()?.name ?? '';
      return resultOf(await host.call(name, { name: params.name, input: params.arguments ?? {} }, signal));
    } finally {
      stop();
      if (extra.signal.aborted) onCancelled?.(extra.requestId);
    }
  });
  return server;
}
