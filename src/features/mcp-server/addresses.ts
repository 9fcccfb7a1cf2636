// Where the gateway and the commands `nodgate mcp` and `nodgate hook` find each other. It loads nothing heavy.
import { join } from 'node:path';

export const HOOK_SOCKET = 'hook';
/** The gateway first sends `{ serving: boolean }`. After that both sides send JSON-RPC. */
export const MCP_SOCKET = 'mcp';
export const MCP_PATH = '/mcp';
/** The limit for one message from a client, over either transport. */
export const MAX_MESSAGE_BYTES = 2 * 1024 * 1024;

export function mcpTokenPath(home: string): string {
  return join(home, 'mcp-token');
}
