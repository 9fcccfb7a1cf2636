// Calls made by another program, over MCP or from its hook. Each is a turn of one call and no model, in a child of the
// visitor's own session, so it passes the same gate and queue as any call. Its caller waits in memory: once the caller
// has gone, the card is void.
import { type Call, type CallResult, type CallState, isSettled } from '../../agent/calls/call.ts';
import { policyOf } from '../../agent/turns/turn-policy.ts';
import type { Turn } from '../../agent/turns/turns.ts';
import type { Address } from '../../channels/contract.ts';
import type { Defaults, Mode } from '../../config/schema.ts';
import type { Core } from '../../gateway/core.ts';

/** For one visitor. More would only be a flood of cards. */
const MAX_AT_ONCE = 16;

type Chosen = Defaults & { mode: Mode };
type Made = Pick<Call, 'tool' | 'input'>;

export interface ExternalClient {
  sessionId: number;
  /** Where its cards go. */
  chat: Address;
  /** What its cards call it. */
  name: string;
}

export interface ExternalCallResult extends CallResult {
  state: CallState;
  /** The owner changed its input before it ran. */
  edited?: unknown;
}

type Dependencies = Pick<Core, 'db' | 'sessions' | 'turns' | 'calls' | 'lifecycle' | 'planner' | 'wake'>;

export class ExternalCalls {
  readonly #waiting = new Map<number, { resolve(result: ExternalCallResult): void; leave(): void }>();

  constructor(private readonly deps: Dependencies) {}

  /** A session for one visitor. */
  open(chat: Address, chosen: Chosen, agent?: string): number {
    const { db, sessions } = this.deps;
    return db.transaction(() => {
      const { id } = sessions.create(chat);
      this.choose(id, chosen, agent);
      return id;
    });
  }

  /** Holds for its calls that are waiting, too. */
  choose(sessionId: number, chosen: Chosen, agent?: string): void {
    const { db, sessions } = this.deps;
    db.transaction(() => {
      sessions.chooseOnly(sessionId, chosen);
      sessions.chooseAgent(sessionId, agent);
    });
  }

  /** Aborting voids the card, or stops the call. */
  async call(visitor: ExternalClient, made: Made, signal: AbortSignal): Promise<ExternalCallResult> {
    const { db, turns, lifecycle } = this.deps;
    signal.throwIfAborted();
    if (turns.family(visitor.sessionId).length >= MAX_AT_ONCE)
      return { state: 'refused', text: `Not run: ${MAX_AT_ONCE} calls are in hand already. Wait for them.` };
    const turn = db.transaction(() => this.#begin(visitor, made));
    const leave = (): void => lifecycle.end(turn, 'stopped');
    signal.addEventListener('abort', leave);
    try {
      return await new Promise((resolve) => this.#waiting.set(turn.id, { resolve, leave }));
    } finally {
      signal.removeEventListener('abort', leave);
      this.#waiting.delete(turn.id);
    }
  }

  /** Whether the call would raise a card. One that makes no sense would not. */
  async wouldAsk({ sessionId, chat }: ExternalClient, made: Made, signal: AbortSignal): Promise<boolean> {
    const { planner } = this.deps;
    try {
      await planner.load({ address: chat }, { ...made, sessionId }, signal);
      return planner.dryRun(chat, { ...made, sessionId }, 'external').kind === 'ask';
    } catch {
      return false;
    }
  }

  /** Before the gateway stops, while the cards can still be shown to be void. */
  dismiss(): void {
    // The last first, or each void card would bring up the next.
    for (const { leave } of [...this.#waiting.values()].reverse()) leave();
  }

  /** Runs in the transaction that ends any turn. */
  ended(turn: Turn): void {
    const { db, calls } = this.deps;
    const call = policyOf(turn).external ? calls.madeFor('visitor', turn.id).at(-1) : undefined;
    if (!call) return;
    const result: ExternalCallResult = isSettled(call)
      ? { ...calls.takeResult(call.id), state: call.state, edited: call.edited ? call.input : undefined }
      : { state: 'unknown', text: 'Stopped while it was running, so part of it may have happened.' };
    db.afterCommit(() => this.#waiting.get(turn.id)?.resolve(result));
  }

  #begin({ sessionId: rootSessionId, chat, name }: ExternalClient, made: Made): Turn {
    const { sessions, turns, calls, wake } = this.deps;
    const root = sessions.byId(rootSessionId);
    // The same child as before where it can be, so that a write is checked against what the visitor last read.
    const { id: sessionId } =
      sessions
        .childrenAs(root.id, undefined)
        .find(({ id }) => !turns.current(id) && calls.unreported(id).length === 0) ??
      sessions.createChild(root, { chosen: {}, ways: {} });
    const turn = turns.begin({ sessionId, rootSessionId, address: chat, title: name, model: '' }, 'external');
    calls.planFor('visitor', turn, 0, made);
    wake(sessionId);
    return turn;
  }
}
