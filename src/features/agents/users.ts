import type { Core } from '../../gateway/core.ts';

export interface Users {
  sessions: number;
  automations: number;
}

/** How many still name this agent, whether or not it exists. */
export function usersOf({ agents, services }: Pick<Core, 'agents' | 'services'>, name: string): Users {
  return { sessions: agents.sessionsUsing(name), automations: services.automationsUsing?.(name) ?? 0 };
}
