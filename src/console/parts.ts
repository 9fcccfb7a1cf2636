import type { AgentParts } from '../agent/assemble.ts';
import type { Health } from '../channels/contract.ts';
import type { Command } from '../commands/contract.ts';
import type { ConsoleRoutes } from './routes.ts';

/** All that the console is built from. Each of its files picks what it needs. */
export interface ConsoleParts extends AgentParts {
  commands: Command[];
  features: ConsoleRoutes[];
  connectors: { all(): { kind: string; name: string; health: Health | { state: 'idle' } }[] };
}
