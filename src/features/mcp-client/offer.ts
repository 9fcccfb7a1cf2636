// All that a server offers, as tools and skills.
import type { PromptSkill } from '../../gateway/feature.ts';
import type { Tool } from '../../tools/contract.ts';
import type { Listing } from './connection.ts';
import { promptSkills, promptTool } from './prompts.ts';
import { resourceTools } from './resources.ts';
import { type Server, ServerCalls } from './server-calls.ts';
import { toolsOf } from './tools.ts';

export interface Offer {
  tools: Tool[];
  prompts: PromptSkill[];
}

export function offerOf(server: Server, listing: Listing, askRules: () => string[]): Offer {
  const { prefix, config } = server;
  const names = new Set(listing.tools.map((tool) => Object(tool).name));
  /** A tool of the server's own keeps its name. */
  const freeName = (name: string): string => (names.has(name) ? freeName(`mcp_${name}`) : prefix + name);
  const isOn = (name: string): boolean => !config.disabledTools.includes(name.slice(prefix.length));
  const [list, read, get] = [freeName('list_resources'), freeName('read_resource'), freeName('get_prompt')];

  const calls = new ServerCalls(server, listing.hasResources && isOn(read) ? read : undefined);
  const prompts = isOn(get) ? promptSkills(calls, get, listing.prompts, askRules) : [];
  const added = [
    ...(listing.hasResources ? resourceTools(calls, list, read) : []),
    ...(prompts.length > 0 ? [promptTool(calls, get)] : []),
  ];
  return { tools: [...toolsOf(calls, listing.tools), ...added.filter(({ name }) => isOn(name))], prompts };
}
