// Serves other programs: MCP clients, and the hooks of Claude Code and Codex.
import { z } from 'zod';
import type { Address } from '../../channels/contract.ts';
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { tellOwners } from '../../gateway/people.ts';
import { serveSocket } from '../../system/socket.ts';
import { HOOK_SOCKET, MCP_SOCKET } from './addresses.ts';
import { Clients } from './clients.ts';
import { Entrances } from './entrances.ts';
import { ExternalCalls } from './external-calls.ts';
import { HookEvents, hookEvent } from './hook-events.ts';
import { ownerTools } from './owner-tools.ts';
import { hookPermission } from './permission.ts';

export function mcpServer(core: Core): Feature {
  const { home, log, outbox, people, channels, turns } = core;
  const ownersChat = (): Address | undefined => {
    const [chats, health] = [people.ownersChats(), channels.health()];
    return chats.find(({ channel }) => health.get(channel)?.state === 'up') ?? chats[0];
  };
  const externalCalls = new ExternalCalls(core);
  const tools = ownerTools(outbox, (turnId) => turns.byId(turnId).title);
  const clients = new Clients({ ...core, externalCalls, ownersChat, ownerTools: tools });
  const hooks = new HookEvents({ ...core, externalCalls, ownersChat });
  const entrances = new Entrances({
    ...core,
    clients,
    tellOwner: (text) => tellOwners(core, text),
  });
  const logged = (error: unknown): void => log.warn({ err: error }, 'could not serve another program');
  const sockets: { close(): void }[] = [];
  return {
    tools: [...tools, hookPermission],
    onTurnEnded: (turn) => externalCalls.ended(turn),
    start: () => {
      const opening = [
        serveSocket(home, HOOK_SOCKET, hookEvent, (peer) => hooks.serve(peer).catch(logged)),
        serveSocket(home, MCP_SOCKET, z.looseObject({}), (peer) => entrances.welcome(peer).catch(logged)),
      ];
      for (const each of opening) each.then((socket) => sockets.push(socket), logged);
      entrances.sync().catch(logged);
    },
    onConfigChanged: () => {
      clients.followConfig();
      entrances.sync().catch(logged);
    },
    close: () => {
      externalCalls.dismiss();
      entrances.close();
      for (const socket of sockets) socket.close();
    },
  };
}
