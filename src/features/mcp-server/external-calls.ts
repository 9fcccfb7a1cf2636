// Calls made by an external client, over MCP or from its hook. Each is a turn with one call and no model, in a child of
// the client's session, so it passes the same gate and queue as any call. The caller waits in memory only: if it
// disconnects, the card is void.
import { type Call, type CallResult, type CallState, isSettled } from '../../agent/calls/call.ts';
import { policyOf } from '../../agent/turns/turn-policy.ts';
import type { Turn } from '../../agent/turns/turns.ts';
import type { Address } from '../../channels/contract.ts';
import type { Defaults, Mode } from '../../config/schema.ts';
import type { Core } from '../../gateway/core.ts';

/** The limit for each client, so that it cannot flood the chat with cards. */
const MAX_CONCURRENT_CALLS = 16;

type SessionSettings = Defaults & { mode: Mode };
type CallRequest = Pick<Call, 'tool' | 'input'>;

export interface ExternalClient {
  sessionId: number;
  /** Where its cards go. */
  chat: Address;
  /** The name shown on its cards. */
  name: string;
}

export interface ExternalCallResult extends CallResult {
  state: CallState;
  /** The owner changed its input before it ran. */
  edited?: unknown;
}

type Dependencies = Pick<Core, 'db' | 'sessions' | 'turns' | 'calls' | 'lifecycle' | 'planner' | 'wake'>;

export class ExternalCalls {
  readonly #waiting = new Map<number, { resolve(result: ExternalCallResult): void; cancel(): void }>();

  constructor(private readonly deps: Dependencies) {}

  /** Creates the session of one external client, and returns its id. */
  openSession(chat: Address, settings: SessionSettings, agent?: string): number {
    const { db, sessions } = this.deps;
    return db.transaction(() => {
      const { id } = sessions.create(chat);
      this.configureSession(id, settings, agent);
      return id;
    });
  }

  /** The new settings also apply to the session's waiting calls. */
  configureSession(sessionId: number, settings: SessionSettings, agent?: string): void {
    const { db, sessions } = this.deps;
    db.transaction(() => {
      sessions.chooseOnly(sessionId, settings);
      sessions.chooseAgent(sessionId, agent);
    });
  }

  /** Aborting voids the card, or stops the call. */
  async call(client: ExternalClient, request: CallRequest, signal: AbortSignal): Promise<ExternalCallResult> {
    const { db, turns, lifecycle } = this.deps;
    signal.throwIfAborted();
    if (turns.family(client.sessionId).length >= MAX_CONCURRENT_CALLS)
      return { state: 'refused', text: `Not run: ${MAX_CONCURRENT_CALLS} calls are in hand already. Wait for them.` };
    const turn = db.transaction(() => this.#begin(client, request));
    const cancel = (): void => lifecycle.end(turn, 'stopped');
    signal.addEventListener('abort', cancel);
    try {
      return await new Promise((resolve) => this.#waiting.set(turn.id, { resolve, cancel }));
    } finally {
      signal.removeEventListener('abort', cancel);
      this.#waiting.delete(turn.id);
    }
  }

  /** Whether the call would need a card. An invalid call would not. */
  async wouldAsk({ sessionId, chat }: ExternalClient, request: CallRequest, signal: AbortSignal): Promise<boolean> {
    const { planner } = this.deps;
    try {
      await planner.load({ address: chat }, { ...request, sessionId }, signal);
      return planner.dryRun(chat, { ...request, sessionId }, 'external').kind === 'ask';
    } catch {
      return false;
    }
  }

  /** Call this before the gateway stops, while the cards can still be updated to show that they are void. */
  cancelAll(): void {
    // Newest first. Otherwise voiding each card would show the next one in the queue.
    for (const { cancel } of [...this.#waiting.values()].reverse()) cancel();
  }

  /** Runs in the transaction that ends any turn. */
  onTurnEnded(turn: Turn): void {
    const { db, calls } = this.deps;
    const call = policyOf(turn).external ? calls.madeFor('visitor', turn.id).at(-1) : undefined;
    if (!call) return;
    const result: ExternalCallResult = isSettled(call)
      ? { ...calls.takeResult(call.id), state: call.state, edited: call.edited ? call.input : undefined }
      : { state: 'unknown', text: 'Stopped while it was running, so part of it may have happened.' };
    db.afterCommit(() => this.#waiting.get(turn.id)?.resolve(result));
  }

  #begin({ sessionId: rootSessionId, chat, name }: ExternalClient, request: CallRequest): Turn {
    const { sessions, turns, calls, wake } = this.deps;
    const root = sessions.byId(rootSessionId);
    // Reuse an idle child session if there is one, so that a write is checked against what the client last read.
    const { id: sessionId } =
      sessions
        .childrenAs(root.id, undefined)
        .find(({ id }) => !turns.current(id) && calls.unreported(id).length === 0) ??
      sessions.createChild(root, { chosen: {}, ways: {} });
    const turn = turns.begin({ sessionId, rootSessionId, address: chat, title: name, model: '' }, 'external');
    calls.planFor('visitor', turn, 0, request);
    wake(sessionId);
    return turn;
  }
}
