import { z } from 'zod';
import type { Address } from '../../channels/contract.ts';
import type { Feature, Parts } from '../../gateway/feature.ts';
import { tellOwners } from '../../gateway/people.ts';
import { serveSocket } from '../../system/socket.ts';
import { HOOK_SOCKET, MCP_SOCKET } from './addresses.ts';
import { Clients } from './clients.ts';
import { Entrances } from './entrances.ts';
import { HookEvents, hookEvent } from './hook-events.ts';
import { ownerTools } from './owner-tools.ts';
import { hookPermission } from './permission.ts';

/** Other programs that call the gateway: MCP clients, and the hooks of Claude Code and Codex. */
export function visitors(parts: Parts): Feature {
  const { home, log, outbox, people, connectors, built } = parts;
  const ownersChat = (): Address | undefined => {
    const chats = people.ownersChats();
    const working = connectors().filter(({ kind, health }) => kind === 'channel' && health.state === 'up');
    return chats.find(({ channel }) => working.some(({ name }) => name === channel)) ?? chats[0];
  };
  const tools = ownerTools(outbox, (turnId) => built().turns.byId(turnId).title);
  const clients = new Clients({ ...parts, ownersChat, ownerTools: tools });
  const hooks = new HookEvents({ ...parts, ownersChat });
  const entrances = new Entrances({
    ...parts,
    clients,
    tellOwner: (text) => tellOwners(parts, text),
  });
  const logged = (error: unknown): void => log.warn({ err: error }, 'could not serve another program');
  const sockets: { close(): void }[] = [];
  return {
    tools: [...tools, hookPermission],
    start: () => {
      const opening = [
        serveSocket(home, HOOK_SOCKET, hookEvent, (peer) => hooks.serve(peer).catch(logged)),
        serveSocket(home, MCP_SOCKET, z.looseObject({}), (peer) => entrances.welcome(peer).catch(logged)),
      ];
      for (const each of opening) each.then((socket) => sockets.push(socket), logged);
      entrances.sync().catch(logged);
    },
    configChanged: () => {
      clients.followConfig();
      entrances.sync().catch(logged);
    },
    close: () => {
      built().externalCalls.dismiss();
      entrances.close();
      for (const socket of sockets) socket.close();
    },
  };
}
