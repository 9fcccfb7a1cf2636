// Tools, resources and prompts from the MCP servers in the config, and signing in to them.
import { mcpEntries, mcpServersOf, slugOf } from '../../config/schema/mcp.ts';
import type { Core } from '../../gateway/core.ts';
import type { Feature, PromptSkill } from '../../gateway/feature.ts';
import { reconcileSources } from '../../tools/external.ts';
import { mcpCommand } from './command.ts';
import { maskCallbacks } from './oauth/address.ts';
import { pastedCommand, takePaste } from './oauth/paste.ts';
import { SignInStore } from './oauth/store.ts';
import { McpServer, type ServerDependencies, startAll } from './server.ts';
import { signInNeeded, signInOutcome } from './views.ts';

export function mcpClient(core: Core): Feature {
  const { db, config, people, outbox, agent, chatSessions } = core;
  const signIns = new SignInStore(core);
  const deps: ServerDependencies = {
    ...core,
    signIns,
    onSignInNeeded: (server) => {
      for (const chat of people.ownersChats()) outbox.send(chat, signInNeeded(server));
    },
    onSignInFinished: (server, outcome) => {
      const { chat, key, fault } = outcome;
      if (!chat || (key && outbox.copies(key).length > 0)) return;
      db.transaction(() => {
        outbox.send(chat, signInOutcome(server, outcome), { key });
        if (!fault)
          agent.note(chatSessions.at(chat).id, `The owner has signed in, so mcp__${server.id}__* can be used.`);
      });
    },
  };
  let servers: McpServer[] = [];
  /** Returns the servers that are new. */
  const sync = (): McpServer[] => {
    const wanted = mcpServersOf(config()).map((settings) => new McpServer(settings, deps));
    servers = reconcileSources(servers, wanted);
    return servers.filter((server) => wanted.includes(server));
  };
  const resumeSignIns = (added: McpServer[]): void => {
    signIns.keepOnly(mcpEntries(config()).map(({ name }) => slugOf(name)));
    for (const { signIn } of added) signIn?.resume();
  };
  sync();
  const prompts = (): PromptSkill[] => servers.flatMap((server) => server.prompts());
  const discover = (): Promise<PromptSkill[]> => startAll(servers).then(prompts);
  return {
    toolSources: () => servers,
    commands: [mcpCommand(() => servers, core.mask), pastedCommand],
    connectors: () => servers.map(({ config: { name }, health }) => ({ kind: 'MCP server', name, health })),
    services: { promptSkills: () => ({ known: prompts(), ...(servers.length > 0 && { discover }) }) },
    settings: async () => (await import('./settings.ts')).mcpSettings(deps, () => servers),
    takeIncoming: (message) => takePaste(message, servers, people),
    maskIncoming: maskCallbacks,
    start: () => resumeSignIns(servers),
    onConfigChanged: () => resumeSignIns(sync()),
    disconnect: () => {
      for (const server of servers) server.close();
    },
  };
}
