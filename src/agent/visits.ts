// Calls made by another program, over MCP or from its hook. Each is a turn of one call and no model, in a child of the
// visitor's own session, so it passes the same gate and queue as any call. Its caller waits in memory: once the caller
// has gone, the card is void.
import type { Address } from '../channels/contract.ts';
import type { Defaults, Mode } from '../config/schema.ts';
import type { Database } from '../store/database.ts';
import { type Call, type CallResult, type CallState, type Calls, isSettled } from './calls.ts';
import type { Lifecycle } from './lifecycle.ts';
import type { Sessions } from './sessions.ts';
import type { Turn, Turns } from './turns.ts';

/** For one visitor. More would only be a flood of cards. */
const MOST_AT_ONCE = 16;

export interface VisitResult extends CallResult {
  state: CallState;
  /** The owner changed its input before it ran. */
  edited?: unknown;
}

interface Dependencies {
  db: Database;
  sessions: Sessions;
  turns: Turns;
  calls: Calls;
  lifecycle: Lifecycle;
  wake(sessionId: number): void;
}

export class Visits {
  readonly #waiting = new Map<number, (result: VisitResult) => void>();

  constructor(private readonly deps: Dependencies) {}

  /** A session for one visitor, whose cards go to `chat`. Its mode is never the one chosen in that chat. */
  open(chat: Address, chosen: Defaults & { mode: Mode }, agent?: string): number {
    const { db, sessions } = this.deps;
    return db.transaction(() => {
      const { id } = sessions.create(chat);
      sessions.choose(id, chosen);
      sessions.chooseAgent(id, agent);
      return id;
    });
  }

  /** `visitor` is the name that its cards show. Aborting voids the card, or stops the call. */
  async call(
    sessionId: number,
    visitor: string,
    made: Pick<Call, 'tool' | 'input'>,
    signal: AbortSignal,
  ): Promise<VisitResult> {
    const { db, turns, lifecycle } = this.deps;
    signal.throwIfAborted();
    if (turns.family(sessionId).length >= MOST_AT_ONCE)
      return { state: 'refused', text: `Not run: ${MOST_AT_ONCE} calls are in hand already. Wait for them.` };
    const turn = db.transaction(() => this.#begin(sessionId, visitor, made));
    const leave = (): void => lifecycle.end(turn, 'stopped');
    signal.addEventListener('abort', leave);
    try {
      return await new Promise((resolve) => this.#waiting.set(turn.id, resolve));
    } finally {
      signal.removeEventListener('abort', leave);
      this.#waiting.delete(turn.id);
    }
  }

  /** Runs in the transaction that ends any turn. */
  ended({ id, errand }: Turn): void {
    const { db, calls } = this.deps;
    const call = errand === 'visit' ? calls.madeFor('visitor', id).at(-1) : undefined;
    if (!call) return;
    const result: VisitResult = isSettled(call)
      ? { ...calls.takeResult(call.id), state: call.state, edited: call.edited ? call.input : undefined }
      : { state: 'unknown', text: 'Stopped while it was running, so part of it may have happened.' };
    db.afterCommit(() => this.#waiting.get(id)?.(result));
  }

  #begin(rootSessionId: number, title: string, made: Pick<Call, 'tool' | 'input'>): Turn {
    const { sessions, turns, calls, wake } = this.deps;
    const root = sessions.byId(rootSessionId);
    // The same child as before where it can be, so that a write is checked against what the visitor last read.
    const { id: sessionId } =
      sessions.childrenAs(root.id, undefined).find(({ id }) => !turns.current(id) && calls.untold(id).length === 0) ??
      sessions.createChild(root, { chosen: {}, ways: {} });
    const turn = turns.begin({ sessionId, rootSessionId, address: root.address, title, model: '' }, 'visit');
    calls.planFor('visitor', turn, 0, made);
    wake(sessionId);
    return turn;
  }
}
