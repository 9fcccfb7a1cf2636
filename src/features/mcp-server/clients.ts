// What an MCP client is to the gateway: a visitor with a session of its own, under the rights in `mcp.serve`.
import { specOf } from '../../agent/calls/toolbox.ts';
import type { ToolSpec } from '../../agent/models/contract.ts';
import type { Address } from '../../channels/contract.ts';
import { TERMINAL } from '../../channels/list.ts';
import type { Core } from '../../gateway/core.ts';
import { clipped } from '../../i18n/format.ts';
import { type Rate, RateLimiter } from '../../system/rate-limiter.ts';
import type { Tool } from '../../tools/contract.ts';
import type { ExternalCallResult, ExternalCalls } from './external-calls.ts';

/** Keeps a client that is stuck in a loop from flooding a phone. */
const MESSAGE_RATE: Rate = { limit: 20, windowMs: 60_000 };

/** A gateway that no owner has spoken to can still run what needs no card. */
const NOWHERE: Address = { channel: TERMINAL, chat: 'nobody' };
const NO_OWNER =
  'No owner can be reached: Nodgate knows no private chat with one. An owner has to message its bot once, or run "nodgate chat".';
const ALSO_REACH_OWNER = ['ask_user', 'send_file', 'send_to_inbox'];

/** One connection. What a button allows for its session ends with it. */
export interface Client {
  /** `name` is what the client calls itself, and proves nothing. */
  call(name: string, made: { name: string; input: unknown }, signal: AbortSignal): Promise<ExternalCallResult>;
  leave(): void;
}

interface Dependencies extends Pick<Core, 'db' | 'config' | 'gate' | 'toolbox' | 'agents'> {
  externalCalls: ExternalCalls;
  ownerTools: Tool[];
  ownersChat(): Address | undefined;
}

function refused(text: string): ExternalCallResult {
  return { state: 'refused', text };
}

export class Clients {
  readonly #sessions = new Set<number>();
  /** One for all, since a client can reconnect under any name. */
  readonly #limiter = new RateLimiter();

  constructor(private readonly deps: Dependencies) {}

  /** The tools that a client can find, but not call. Its calls run in a child session, so what is barred there counts too. */
  barred(): string[] {
    const { toolbox } = this.deps;
    return [...new Set([...toolbox.barredFrom('child'), ...toolbox.barredFrom('external')])];
  }

  tools(): ToolSpec[] {
    const { toolbox, ownerTools } = this.deps;
    const listed = toolbox.specs();
    return [
      ...ownerTools.map(specOf),
      ...listed.filter(({ name }) => name !== 'ask_user' && !this.barred().includes(name)),
    ];
  }

  admit(): Client {
    const { db, gate, toolbox, externalCalls, ownersChat } = this.deps;
    let sessionId: number | undefined;
    return {
      call: async (name, made, signal) => {
        const chat = ownersChat() ?? NOWHERE;
        sessionId ??= this.#open(chat);
        const visitor = { sessionId, chat, name: `${clipped(name.trim(), 40) || '?'} (MCP)` };
        const call = toolbox.unwrap(made);
        const obstacle = this.#obstacleTo(call.tool, chat);
        if (obstacle) return refused(obstacle);
        if (chat === NOWHERE && (await externalCalls.wouldAsk(visitor, call, signal)))
          return refused(`Not run: it needs approval. ${NO_OWNER}`);
        const result = await externalCalls.call(visitor, call, signal);
        await db.durable();
        return result;
      },
      leave: () => {
        if (sessionId === undefined) return;
        this.#sessions.delete(sessionId);
        gate.revokeAll(sessionId);
      },
    };
  }

  /** Brings those who are connected under the config as it now is. */
  followConfig(): void {
    const { mode, workspace, agent } = this.deps.config().mcp.serve;
    for (const id of this.#sessions) this.deps.externalCalls.choose(id, { mode, workspace }, agent);
  }

  #open(chat: Address): number {
    const { mode, workspace, agent } = this.deps.config().mcp.serve;
    const id = this.deps.externalCalls.open(chat, { mode, workspace }, agent);
    this.#sessions.add(id);
    return id;
  }

  #obstacleTo(tool: string, chat: Address): string | undefined {
    const { toolbox, agents, config, ownerTools } = this.deps;
    const isOwnerTool = ownerTools.some(({ name }) => name === tool);
    const { agent } = config().mcp.serve;
    if (this.barred().includes(tool) || (!isOwnerTool && toolbox.get(tool)?.externalOnly))
      return `${tool} is not available over MCP.`;
    if (!isOwnerTool && agent !== undefined && !agents.get(agent))
      return `Not run: mcp.serve.agent names "${agent}", and there is no such agent. The owner has to correct the config.`;
    if (!isOwnerTool && !ALSO_REACH_OWNER.includes(tool)) return undefined;
    if (chat === NOWHERE) return NO_OWNER;
    return this.#limiter.take(MESSAGE_RATE)
      ? undefined
      : `Not sent: the owner gets at most ${MESSAGE_RATE.limit} messages and questions a minute. Try again later.`;
  }
}
