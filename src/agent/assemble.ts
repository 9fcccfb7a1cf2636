// Builds the agent from its parts.
import { join } from 'node:path';
import type { Logger } from 'pino';
import { AddressSources } from '../approval/address-sources.ts';
import type { Cards } from '../approval/cards.ts';
import type { Gate } from '../approval/gate.ts';
import { Sites } from '../approval/sites.ts';
import type { Address } from '../channels/contract.ts';
import type { Config } from '../config/schema.ts';
import type { Chats } from '../outbox/chats.ts';
import type { Outbox } from '../outbox/outbox.ts';
import type { Database } from '../store/database.ts';
import type { Alarms } from '../system/alarms.ts';
import type { FileSender } from '../tools/chat/file-sender.ts';
import type { Tool, ToolSource } from '../tools/contract.ts';
import { Agent } from './agent.ts';
import { Agents } from './agents.ts';
import { CallPlanner } from './calls/call-planner.ts';
import { CallRunner } from './calls/call-runner.ts';
import { CallStep } from './calls/call-step.ts';
import { Calls } from './calls/calls.ts';
import { applyDecision } from './calls/decisions.ts';
import type { ToolHook } from './calls/tool-hooks.ts';
import { Toolbox } from './calls/toolbox.ts';
import { Compactor } from './compaction/compactor.ts';
import { TurnLoop } from './loop.ts';
import { Models } from './models/models.ts';
import { Budget } from './requests/budget.ts';
import { ContextBuilder, type ContextProvider } from './requests/context-builder.ts';
import { ModelCaller } from './requests/model-caller.ts';
import { ModelFallback } from './requests/model-fallback.ts';
import { RequestStep } from './requests/request-step.ts';
import { TurnLimits } from './requests/turn-limits.ts';
import { ChatSessions } from './sessions/chat-sessions.ts';
import { Children } from './sessions/children.ts';
import { ExternalCalls } from './sessions/external-calls.ts';
import { GuestSessions } from './sessions/guest-sessions.ts';
import { History } from './sessions/history.ts';
import { Mailbox } from './sessions/mailbox.ts';
import { Sessions } from './sessions/sessions.ts';
import { Settings } from './sessions/settings.ts';
import { brainstorm, debate } from './tools/brainstorm.ts';
import { delegate, gather } from './tools/delegate.ts';
import { proposePlan } from './tools/propose-plan.ts';
import { requestAccess } from './tools/request-access.ts';
import { updateSessionSettings } from './tools/update-session-settings.ts';
import { Finisher } from './turns/finisher.ts';
import { Lifecycle, type TurnReport } from './turns/lifecycle.ts';
import { Progress } from './turns/progress.ts';
import { Turns } from './turns/turns.ts';
import { Verifier } from './turns/verifier.ts';

interface Dependencies {
  home: string;
  db: Database;
  config(): Config;
  log: Logger;
  alarms: Alarms;
  outbox: Outbox;
  chats: Chats;
  cards: Cards;
  gate: Gate;
  files: FileSender;
  tools: Tool[];
  sources(): ToolSource[];
  watchers: ToolHook[];
  contextProviders: ContextProvider[];
  sessionsRoot: string;
  mask(text: string): string;
  typing(address: Address): void;
  onReport(report: TurnReport): void;
}

export interface AgentParts {
  agent: Agent;
  agents: Agents;
  sites: Sites;
  sessions: Sessions;
  chatSessions: ChatSessions;
  settings: Settings;
  turns: Turns;
  models: Models;
  budget: Budget;
  toolbox: Toolbox;
  planner: CallPlanner;
  children: Children;
  externalCalls: ExternalCalls;
  caller: ModelCaller;
  calls: Calls;
  progress: Progress;
}

/** Each part declares the few of these that it uses, and sees no others. */
export function assembleAgent(outside: Dependencies): AgentParts {
  const { db, config, log, cards } = outside;
  const models = new Models(config, log, join(outside.home, 'models.json'));
  const sessions = new Sessions(db, config, outside.sessionsRoot);
  const agents = new Agents(config, db);
  const settings = new Settings(config, models, sessions, agents);
  const turns = new Turns(db);
  const budget = new Budget(db, turns, config);
  const wake = (sessionId: number): void => db.afterCommit(() => loop.wake(sessionId));
  const sites = new Sites(db);
  const shared = {
    sites,
    agents,
    sessions,
    chatSessions: new ChatSessions(db, sessions),
    settings,
    turns,
    models,
    budget,
  };
  const stores = {
    ...outside,
    ...shared,
    wake,
    addresses: new AddressSources(db, sites),
    calls: new Calls(db),
    history: new History(db),
    mailbox: new Mailbox(db),
  };

  const progress = new Progress(stores);
  const children = new Children({ ...stores, progress, sequels: { delegate: gather, brainstorm: debate } });
  const own = [
    updateSessionSettings(sessions, settings, models),
    requestAccess(sessions),
    proposePlan(sessions),
    delegate(children, agents),
    brainstorm(children),
  ];
  const toolbox = new Toolbox([...outside.tools, ...own], outside.sources);
  const lifecycle = new Lifecycle({
    ...stores,
    progress,
    guestSessions: new GuestSessions(stores),
    interrupt: (sessionId) => loop.interrupt(sessionId),
    onEnded: (turn) => {
      children.ended(turn);
      externalCalls.ended(turn);
    },
  });
  const parts = { ...stores, progress, children, toolbox, lifecycle };
  const planner = new CallPlanner(parts);
  const externalCalls: ExternalCalls = new ExternalCalls({ ...parts, planner });
  const runner = new CallRunner({ ...parts, planner });
  const callStep = new CallStep({ ...parts, planner, runner });
  const caller = new ModelCaller(models, budget);
  const requestStep = new RequestStep({
    ...parts,
    caller,
    contextBuilder: new ContextBuilder(parts),
    limits: new TurnLimits(parts),
    compactor: new Compactor({ ...parts, caller }),
    fallback: new ModelFallback(parts),
  });
  const finisher = new Finisher({ ...parts, verifier: new Verifier(parts) });
  const loop: TurnLoop = new TurnLoop({ ...parts, finisher, callStep, requestStep });
  const agent = new Agent({ ...parts, loop, runner });

  cards.on('closed', (card, decision) => applyDecision({ ...parts, agent }, card, decision));
  return { ...shared, toolbox, children, externalCalls, planner, caller, agent, progress, calls: stores.calls };
}
