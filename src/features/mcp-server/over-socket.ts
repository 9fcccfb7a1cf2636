// The gateway's end of `nodgate mcp`.
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { ErrorCode, JSONRPCMessageSchema } from '@modelcontextprotocol/sdk/types.js';
import type { Peer } from '../../system/socket.ts';
import type { Clients } from './clients.ts';
import { serverFor } from './server.ts';

/** Resolves when the peer disconnects, which cancels its calls. */
export async function serveRelay(
  peer: Peer<Record<string, unknown>, unknown>,
  clients: Clients,
  isEnabled: () => boolean,
): Promise<void> {
  const transport: Transport = {
    start: async () => peer.send({ serving: true }),
    send: async (message) => peer.send(message),
    close: async () => peer.close(),
  };
  await serverFor(clients).connect(transport);
  try {
    for await (const message of peer.messages) {
      if (!isEnabled()) break;
      const { data } = JSONRPCMessageSchema.safeParse(message);
      const error = { code: ErrorCode.InvalidRequest, message: 'This is not a JSON-RPC 2.0 message.' };
      if (data) transport.onmessage?.(data);
      else peer.send({ jsonrpc: '2.0', id: message.id ?? null, error });
    }
  } finally {
    transport.onclose?.();
  }
}
