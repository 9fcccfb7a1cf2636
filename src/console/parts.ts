import type { AgentParts } from '../agent/assemble.ts';
import type { Health } from '../channels/contract.ts';
import type { Command } from '../commands/contract.ts';
import type { ConfigStore } from '../config/store.ts';
import type { ConsoleRoutes } from './routes.ts';

/** All that the console is built from. Each of its files picks what it needs. */
export interface ConsoleParts extends AgentParts {
  store: ConfigStore;
  commands: Command[];
  features: ConsoleRoutes[];
  people: { owners(): string[]; paired(): { id: string; name: string }[]; unpair(id: string): boolean };
  pairing: { issue(): unknown; readonly message: string | undefined };
  connectors: { all(): { kind: string; name: string; health: Health | { state: 'idle' } }[] };
}
