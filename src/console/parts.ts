import type { AgentParts } from '../agent/assemble.ts';
import type { Session } from '../agent/sessions/session.ts';
import type { Health } from '../channels/contract.ts';
import type { Command } from '../commands/contract.ts';
import type { ConfigStore } from '../config/store.ts';
import type { Text } from '../i18n/text.ts';
import type { Jobs } from '../tools/shell/jobs.ts';
import type { ConsoleRoutes } from './routes.ts';

/** All that the console is built from. Each of its files picks what it needs. */
export interface ConsoleParts extends AgentParts {
  store: ConfigStore;
  commands: Command[];
  jobs: Jobs;
  /** What to ask before a session is deleted, and the command that says yes. */
  forgetQuestion(session: Session): { text: Text; command: string };
  features: ConsoleRoutes[];
  people: { owners(): string[]; paired(): { id: string; name: string }[]; unpair(id: string): boolean };
  pairing: { issue(): unknown; readonly code: string | undefined };
  connectors: { all(): { kind: string; name: string; health: Health | { state: 'idle' } }[] };
}
