// The agent's lowest layer: what it is given, and what it stores. Nothing here runs a turn.

import { EventEmitter } from 'node:events';
import { join } from 'node:path';
import type { Logger } from 'pino';
import { AddressSources } from '../approval/address-sources.ts';
import type { Cards } from '../approval/cards.ts';
import type { Gate } from '../approval/gate.ts';
import { Sites } from '../approval/sites.ts';
import type { TrustedProjects } from '../approval/trust.ts';
import type { Checkpoints } from '../checkpoints/checkpoints.ts';
import type { Config } from '../config/schema.ts';
import type { Chats } from '../outbox/chats.ts';
import type { Outbox } from '../outbox/outbox.ts';
import type { SandboxProbe } from '../sandbox/probe.ts';
import type { RunningSandboxes } from '../sandbox/running.ts';
import type { Database } from '../store/database.ts';
import type { Alarms } from '../system/alarms.ts';
import type { FileSender } from '../tools/chat/file-sender.ts';
import type { ToolHook } from '../tools/hook.ts';
import { Agents } from './agents.ts';
import { Calls } from './calls/calls.ts';
import { Toolbox } from './calls/toolbox.ts';
import { Engines } from './engines.ts';
import type { AgentEvents } from './events.ts';
import { Models } from './models/models.ts';
import { Budget } from './requests/budget.ts';
import type { ContextProvider } from './requests/context-provider.ts';
import { SessionSearch } from './search/session-search.ts';
import { ChatSessions } from './sessions/chat-sessions.ts';
import { History } from './sessions/history.ts';
import { Mailbox } from './sessions/mailbox.ts';
import { Projects } from './sessions/projects.ts';
import { Sessions } from './sessions/sessions.ts';
import { Settings } from './sessions/settings.ts';
import { Turns } from './turns/turns.ts';

export interface AgentInputs {
  home: string;
  config(): Config;
  mask(text: string): string;
  /** Also hides the start of a secret at the end of the text. */
  maskUnfinished(text: string): string;
  log: Logger;
  db: Database;
  alarms: Alarms;
  chats: Chats;
  outbox: Outbox;
  cards: Cards;
  gate: Gate;
  files: FileSender;
  trust: TrustedProjects;
  probe: SandboxProbe;
  runningSandboxes: RunningSandboxes;
  checkpoints: Checkpoints;
}

export interface AgentStores extends AgentInputs {
  models: Models;
  agents: Agents;
  sessions: Sessions;
  chatSessions: ChatSessions;
  settings: Settings;
  projects: Projects;
  mailbox: Mailbox;
  history: History;
  search: SessionSearch;
  turns: Turns;
  calls: Calls;
  budget: Budget;
  sites: Sites;
  addresses: AddressSources;
  engines: Engines;
  /** These three begin empty. The gateway and the features add to them before any turn runs. */
  toolbox: Toolbox;
  toolHooks: ToolHook[];
  contextProviders: ContextProvider[];
  events: EventEmitter<AgentEvents>;
  /** Has the loop look at a session once the current transaction has committed. */
  wake(sessionId: number): void;
}

export function createStores(inputs: AgentInputs): AgentStores {
  const { home, config, log, db } = inputs;
  const models = new Models(config, log, join(home, 'models.json'));
  const agents = new Agents(config, db);
  const sessions = new Sessions(db, config);
  const turns = new Turns(db);
  const sites = new Sites(db);
  const toolbox = new Toolbox();
  const events = new EventEmitter<AgentEvents>();
  const chatSessions = new ChatSessions(db, sessions);
  const settings = new Settings(config, models, sessions, agents, toolbox, inputs.trust);
  return {
    ...inputs,
    ...{ models, agents, sessions, turns, sites, toolbox, events },
    ...{ chatSessions, settings },
    projects: new Projects({ ...inputs, sessions, chatSessions, settings }),
    mailbox: new Mailbox(db),
    history: new History(db),
    search: new SessionSearch(db, sessions, (text) => inputs.gate.secrets.mask(inputs.mask(text))),
    calls: new Calls(db),
    budget: new Budget(db, turns, config),
    addresses: new AddressSources(db, sites),
    engines: new Engines(),
    toolHooks: [],
    contextProviders: [],
    wake: (sessionId) => db.afterCommit(() => events.emit('wake', sessionId)),
  };
}
