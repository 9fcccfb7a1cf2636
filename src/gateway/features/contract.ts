// A feature is a family of tools with its storage, its commands, and what the model should know of it.
import type { AgentParts } from '../../agent/assemble.ts';
import type { Informer } from '../../agent/briefing.ts';
import type { Report } from '../../agent/lifecycle.ts';
import type { Gate } from '../../approval/gate.ts';
import type { Command } from '../../commands/contract.ts';
import type { Tool } from '../../tools/contract.ts';
import type { Foundation } from '../foundation.ts';
import type { People } from '../people.ts';

/** What there is to build a feature from. Each takes the little that it needs. */
export interface Parts extends Foundation {
  people: People;
  gate: Gate;
  /** The agent is built from the features' tools, so this can be called only once the gateway has started. */
  built(): AgentParts;
}

export interface Feature {
  tools: Tool[];
  commands?: Command[];
  inform?: Informer;
  /** Runs in the transaction that ends a turn. */
  onReport?(report: Report): void;
  /** Picks up stored work after a start. */
  start?(): void;
  configChanged?(): void;
  close?(): void;
}
