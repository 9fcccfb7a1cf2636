// The connected MCP clients. Each is an external client with its own session and the permissions in `mcp.serve`.

import { specOf } from '../../agent/calls/toolbox.ts';
import type { ToolSpec } from '../../agent/models/contract.ts';
import type { Address } from '../../channels/contract.ts';
import { TERMINAL } from '../../channels/list.ts';
import type { Core } from '../../gateway/core.ts';
import { clipped } from '../../i18n/format.ts';
import { type Rate, RateLimiter } from '../../system/rate-limiter.ts';
import type { Tool } from '../../tools/contract.ts';
import type { ExternalCallResult, ExternalCalls } from './external-calls.ts';
import { ownersChat } from './owners-chat.ts';

/** Keeps a client that is stuck in a loop from flooding a phone. */
const MESSAGE_RATE: Rate = { limit: 20, windowMs: 60_000 };

/** Used while no owner's chat is known. Calls that need no card can still run. */
const NO_CHAT: Address = { channel: TERMINAL, chat: 'nobody' };
const NO_OWNER =
  'No owner can be reached: Nodgate knows no private chat with one. An owner has to message its bot once, or run "nodgate chat".';
const OTHER_TOOLS_THAT_MESSAGE_OWNER = ['ask_user', 'send_file', 'send_to_inbox'];

/** One connection. What a card's button allows for its session lasts until it disconnects. */
export interface Client {
  /** `name` is what the client calls itself, and proves nothing. */
  call(name: string, request: { name: string; input: unknown }, signal: AbortSignal): Promise<ExternalCallResult>;
  disconnect(): void;
}

interface Dependencies extends Pick<Core, 'db' | 'config' | 'gate' | 'toolbox' | 'agents' | 'people' | 'channels'> {
  externalCalls: ExternalCalls;
  ownerTools: Tool[];
}

function refused(text: string): ExternalCallResult {
  return { state: 'refused', text };
}

export class Clients {
  readonly #sessions = new Set<number>();
  /** Shared by all clients, since a client can reconnect under any name. */
  readonly #limiter = new RateLimiter();

  constructor(private readonly deps: Dependencies) {}

  /** Tools that a client can find but not call. It works in a child session, so a child's restrictions apply too. */
  unavailableTools(): string[] {
    const { toolbox } = this.deps;
    return [...new Set([...toolbox.barredFrom('child'), ...toolbox.barredFrom('external')])];
  }

  tools(): ToolSpec[] {
    const { toolbox, ownerTools } = this.deps;
    const omitted = ['ask_user', ...this.unavailableTools()];
    return [...ownerTools.map(specOf), ...toolbox.specs().filter(({ name }) => !omitted.includes(name))];
  }

  connect(): Client {
    const { db, gate, toolbox, externalCalls } = this.deps;
    let sessionId: number | undefined;
    return {
      call: async (name, request, signal) => {
        const chat = ownersChat(this.deps) ?? NO_CHAT;
        sessionId ??= this.#openSession(chat);
        const client = { sessionId, chat, name: `${clipped(name.trim(), 40) || '?'} (MCP)` };
        const call = toolbox.unwrap(request);
        const refusal = this.#refusalFor(call.tool, chat);
        if (refusal) return refused(refusal);
        if (chat === NO_CHAT && (await externalCalls.wouldAsk(client, call, signal)))
          return refused(`Not run: it needs approval. ${NO_OWNER}`);
        const result = await externalCalls.call(client, call, signal);
        await db.durable();
        return result;
      },
      disconnect: () => {
        if (sessionId === undefined) return;
        this.#sessions.delete(sessionId);
        gate.revokeAll(sessionId);
      },
    };
  }

  /** Applies the current config to the sessions of connected clients. */
  applyConfig(): void {
    const { mode, workspace, agent } = this.deps.config().mcp.serve;
    for (const id of this.#sessions) this.deps.externalCalls.configureSession(id, { mode, workspace }, agent);
  }

  #openSession(chat: Address): number {
    const { mode, workspace, agent } = this.deps.config().mcp.serve;
    const id = this.deps.externalCalls.openSession(chat, { mode, workspace }, agent);
    this.#sessions.add(id);
    return id;
  }

  #refusalFor(tool: string, chat: Address): string | undefined {
    const { toolbox, agents, config, ownerTools } = this.deps;
    const isOwnerTool = ownerTools.some(({ name }) => name === tool);
    const { agent } = config().mcp.serve;
    if (this.unavailableTools().includes(tool) || (!isOwnerTool && toolbox.get(tool)?.externalOnly))
      return `${tool} is not available over MCP.`;
    if (!isOwnerTool && agent !== undefined && !agents.get(agent))
      return `Not run: mcp.serve.agent names "${agent}", and there is no such agent. The owner has to correct the config.`;
    if (!isOwnerTool && !OTHER_TOOLS_THAT_MESSAGE_OWNER.includes(tool)) return undefined;
    if (chat === NO_CHAT) return NO_OWNER;
    return this.#limiter.take(MESSAGE_RATE)
      ? undefined
      : `Not sent: the owner gets at most ${MESSAGE_RATE.limit} messages and questions a minute. Try again later.`;
  }
}
