// A feature is a family of tools with its storage, its commands, and what the model should know of it.
import type { AgentParts } from '../agent/assemble.ts';
import type { ToolHook } from '../agent/calls/tool-hooks.ts';
import type { ContextProvider } from '../agent/requests/context-builder.ts';
import type { TurnReport } from '../agent/turns/lifecycle.ts';
import type { Gate } from '../approval/gate.ts';
import type { Health } from '../channels/contract.ts';
import type { Command } from '../commands/contract.ts';
import type { PageMakers } from '../console/page-makers.ts';
import type { Text } from '../i18n/text.ts';
import type { FileSender } from '../tools/chat/file-sender.ts';
import type { Tool, ToolSource } from '../tools/contract.ts';
import type { Base } from './base.ts';
import type { People } from './people.ts';

/** What there is to build a feature from. Each takes the little that it needs. */
export interface Parts extends Base {
  people: People;
  gate: Gate;
  files: FileSender;
  /** The gateway's environment, without its secrets. */
  env(): NodeJS.ProcessEnv;
  /** Of the channels, and of what the features connect to. */
  connectors(): Connector[];
  /** The agent is built from the features' tools, so this can be called only once the gateway has started. */
  built(): AgentParts;
}

/** Something outside that the gateway talks to. `idle`: it has not been needed yet. */
export interface Connector {
  kind: string;
  name: string;
  health: Health | { state: 'idle' };
}

export interface Feature {
  tools: Tool[];
  sources?(): ToolSource[];
  watcher?: ToolHook;
  connectors?(): Connector[];
  commands?: Command[];
  inform?: ContextProvider;
  /** What it shows in the console. */
  pages?: Partial<PageMakers>;
  /** Runs in the transaction that ends a turn. */
  onReport?(report: TurnReport): void;
  /** Runs in the transaction that gives up the outbox row with this id. */
  onUndelivered?(messageId: number, reason: Text): void;
  /** Picks up stored work after a start. */
  start?(): void;
  configChanged?(): void;
  /** Runs in the transaction that records that the clock has gone back. */
  clockSetBack?(ms: number): void;
  /** Takes no more work: the gateway has begun to stop. */
  close?(): void;
  /** Ends what its tools run on. The calls under way have had their time to finish. */
  disconnect?(): void;
}
