import type { Logger } from 'pino';
import type { AgentParts } from '../agent/assemble.ts';
import type { Cards } from '../approval/cards.ts';
import type { Health } from '../channels/contract.ts';
import type { Command } from '../commands/contract.ts';
import type { Config } from '../config/schema.ts';
import type { Chats } from '../outbox/chats.ts';
import type { Outbox } from '../outbox/outbox.ts';
import type { Database } from '../store/database.ts';
import type { PageMakers } from './page-makers.ts';

/** All that the console is built from. Each of its files picks what it needs. */
export interface ConsoleParts extends AgentParts {
  home: string;
  db: Database;
  log: Logger;
  cards: Cards;
  chats: Chats;
  outbox: Outbox;
  commands: Command[];
  features: { pages?: Partial<PageMakers> }[];
  config(): Config;
  mask(text: string): string;
  connectors(): { kind: string; name: string; health: Health | { state: 'idle' } }[];
}
