// Creating and choosing agents: `manage_agent`, `/agent` and their console page.
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { agentCommand } from './command.ts';
import { manageAgent } from './manage-agent.ts';

export function agents(core: Core): Feature {
  return {
    tools: [manageAgent(core)],
    commands: [agentCommand(core)],
    pages: { agents: async (query) => (await import('./page.ts')).agentsPage(core, query) },
    routes: {
      'PUT agents/*': async ({ name, request }) => (await import('./page.ts')).saveAgent(core, name, request),
      'DELETE agents/*': async ({ name }) => (await import('./page.ts')).removeAgent(core, name),
    },
  };
}
