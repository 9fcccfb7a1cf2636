import { manageAgent } from '../../agent/tools/manage-agent.ts';
import { agentCommand } from '../../commands/agent.ts';
import type { Feature, Parts } from './contract.ts';

export function agents({ built, config, freshConfig }: Parts): Feature {
  return { tools: [manageAgent(built, freshConfig)], commands: [agentCommand(built, config)] };
}
