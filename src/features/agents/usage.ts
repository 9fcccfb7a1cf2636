import type { Core } from '../../gateway/core.ts';

export interface AgentUsage {
  sessions: number;
  automations: number;
}

/** How many sessions and automations name this agent, whether or not it still exists. */
export function usageOf({ agents, services }: Pick<Core, 'agents' | 'services'>, name: string): AgentUsage {
  return { sessions: agents.sessionsUsing(name), automations: services.automationsUsing?.(name) ?? 0 };
}
