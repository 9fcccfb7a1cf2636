import type { Feature, Parts } from '../../gateway/feature.ts';
import { agentCommand } from './command.ts';
import { manageAgent } from './manage-agent.ts';

export function agents({ built, config, freshConfig }: Parts): Feature {
  return { tools: [manageAgent(built, freshConfig)], commands: [agentCommand(built, config)] };
}
