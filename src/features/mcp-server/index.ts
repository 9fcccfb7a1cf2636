// Serves other programs: MCP clients, and the hooks of Claude Code and Codex.
import { z } from 'zod';
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { serveSocket } from '../../system/socket.ts';
import { HOOK_SOCKET, MCP_SOCKET } from './addresses.ts';
import { Clients } from './clients.ts';
import { ExternalCalls } from './external-calls.ts';
import { HookEvents, hookEvent } from './hook-events.ts';
import { Listeners } from './listeners.ts';
import { ownerTools } from './owner-tools.ts';
import { hookPermission, hookPlan } from './permission.ts';

export function mcpServer(core: Core): Feature {
  const { home, log } = core;
  const externalCalls = new ExternalCalls(core);
  const tools = ownerTools(core);
  const clients = new Clients({ ...core, externalCalls, ownerTools: tools });
  const hooks = new HookEvents({ ...core, externalCalls });
  const listeners = new Listeners({ ...core, clients });
  const logFailure = (error: unknown): void => log.warn({ err: error }, 'could not serve another program');
  const sockets: { close(): void }[] = [];
  return {
    tools: [...tools, hookPermission, hookPlan],
    services: { serveTools: async (host) => (await import('./private-endpoint.ts')).servePrivately(core, host) },
    onTurnEnded: (turn) => externalCalls.onTurnEnded(turn),
    start: () => {
      const opening = [
        serveSocket(home, HOOK_SOCKET, hookEvent, (peer) => hooks.serve(peer).catch(logFailure)),
        serveSocket(home, MCP_SOCKET, z.looseObject({}), (peer) => listeners.acceptRelay(peer).catch(logFailure)),
      ];
      for (const each of opening) each.then((socket) => sockets.push(socket), logFailure);
      listeners.sync().catch(logFailure);
    },
    onConfigChanged: () => {
      clients.applyConfig();
      listeners.sync().catch(logFailure);
    },
    close: () => {
      externalCalls.cancelAll();
      listeners.close();
      for (const socket of sockets) socket.close();
    },
  };
}
