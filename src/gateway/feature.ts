// A feature is one optional ability, in a folder of its own under src/features. This is all that it can add to the core.

import type { Engine } from '../agent/engines.ts';
import type { ModelWait, TurnReport } from '../agent/events.ts';
import type { ToolSpec } from '../agent/models/contract.ts';
import type { ContextProvider } from '../agent/requests/context-provider.ts';
import type { Session } from '../agent/sessions/session.ts';
import type { Turn } from '../agent/turns/turns.ts';
import type { InboundMessage } from '../channels/contract.ts';
import type { Command } from '../commands/contract.ts';
import type { ConsoleRoutes } from '../console/routes.ts';
import type { Mask } from '../i18n/mask.ts';
import type { Text } from '../i18n/text.ts';
import type { Audience, CallContext, Tool, ToolResult, ToolSource } from '../tools/contract.ts';
import type { ToolHook } from '../tools/hook.ts';
import type { Connector } from './connectors.ts';
import type { Transcript } from './intake/transcripts.ts';
import type { Sweep } from './pruning/sweep.ts';

export interface Feature extends ConsoleRoutes {
  tools?: Tool[];
  /** Tools that are only known once something has been loaded, such as a plugin's. */
  toolSources?(): ToolSource[];
  toolHook?: ToolHook;
  /** What the model should know. */
  context?: ContextProvider;
  commands?: Command[];
  /** Runs the engines other than the built-in one. Only one feature may. */
  engine?(name: string): Engine;
  /** The outside services that it talks to, with their health. */
  connectors?(): Connector[];
  services?: Partial<FeatureServices>;
  /** Hides its own secrets in a message, before the message is stored. A channel's stored JSON must stay valid. */
  maskIncoming?: Mask;
  /**
   * Takes a message that must not be stored at all, from anyone. Returns the command to store and route in its place.
   * It runs again if the platform repeats the message, and must not throw.
   */
  takeIncoming?(message: InboundMessage): string | undefined;
  /** Its rows that the daily pruning deletes. */
  sweeps?: Sweep[];

  /** Picks up stored work. Every feature has been registered by now. */
  start?(): void;
  /** Runs in the transaction that ends or pauses a task. */
  onTurnReported?(report: TurnReport): void;
  /** Runs each time that an unattended task could not reach its model, in the transaction that plans the retry. */
  onTurnWaiting?(wait: ModelWait): void;
  /** Runs in the transaction that ends a turn of any kind. */
  onTurnEnded?(turn: Turn): void;
  /** Runs in the transaction that gives up the outbox row with this id. */
  onUndelivered?(messageId: number, reason: Text): void;
  /**
   * Erases the feature's part of a session that is being forgotten, in a transaction. The session's rows can still be
   * read, and afterwards the core deletes every row with its id in a `session_id` column. After a kill it runs again.
   */
  onForget?(session: Session): void;
  onConfigChanged?(): void;
  /** Runs in the transaction that records that the clock has gone back. */
  onClockSetBack?(ms: number): void;
  /** The gateway has begun to stop, so take no more work. */
  close?(): void;
  /** Ends what its tools run on. The calls under way have had their time to finish. */
  disconnect?(): void;
}

/** A skill whose text comes from an MCP server. */
export interface PromptSkill {
  name: string;
  description: string;
  load(context: CallContext, signal: AbortSignal): Promise<ToolResult>;
}

export interface PromptSkills {
  /** Those of the servers that have started. */
  known: PromptSkill[];
  /** Starts the servers, and resolves within seconds to all that is known by then. Absent if there is no server. */
  discover?(): Promise<PromptSkill[]>;
}

/** Tools that are served over MCP. */
export interface ToolHost {
  instructions: string;
  tools(): ToolSpec[];
  /** `client` is what the caller names itself, and proves nothing. */
  call(client: string, request: { name: string; input: unknown }, signal: AbortSignal): Promise<ToolResult>;
}

export interface ToolEndpoint {
  url: string;
  token: string;
  close(): void;
}

/** What one feature does for the core or for another feature. A caller must also work without it. */
export interface FeatureServices {
  /** Turns a voice message into text, and hides secrets in it with `mask`. It never rejects. */
  transcribe(recording: Buffer, mask: Mask, signal: AbortSignal): Promise<Transcript>;
  /** The folder of a skill, if this audience may use it. */
  skillFolder(name: string, audience: Audience): string | undefined;
  promptSkills(): PromptSkills;
  /** The instruction files of a working folder, as a model is given them. */
  instructions: ContextProvider;
  /** Serves tools over MCP to one program that the gateway has started. */
  serveTools(host: ToolHost): Promise<ToolEndpoint>;
  /** A command that takes the place of the usual one of this name, in this session. */
  sessionCommand(session: Session, name: string): Command | undefined;
  /** Whether a slash command that the gateway lacks goes to the session's engine. */
  passesOn(session: Session, name: string): boolean;
  /** How many stored automations run as this agent. */
  automationsUsing(agent: string): number;
}
