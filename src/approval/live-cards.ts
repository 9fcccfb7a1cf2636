// Cards that a call shows while it runs, as when a command reaches a new host or an MCP server asks a question.
// The call waits in memory, so such a card ends with its call, and with the gateway.
import { EventEmitter, once } from 'node:events';
import type { Database } from '../store/database.ts';
import type { CallContext } from '../tools/contract.ts';
import { type Card, type CardContent, type Decision, sessionQueue } from './card.ts';
import type { Cards } from './cards.ts';

type Asker = Pick<CallContext, 'sessionId' | 'callId' | 'address'>;

export const isLive = ({ about }: Card): boolean => about.kind === 'live';

export class LiveCards {
  /** Emits `closed` once the closing of any card has committed. */
  readonly #events = new EventEmitter().setMaxListeners(0);

  constructor(
    private readonly db: Database,
    private readonly cards: Cards,
  ) {
    cards.on('closed', () => db.afterCommit(() => this.#events.emit('closed')));
  }

  /** Call at start. */
  recover(): void {
    for (const { id } of this.cards.waiting().filter(isLive)) this.cards.close(id, { kind: 'void' });
  }

  /**
   * Waits for its place in the session's queue, and for the answer. It is void if `signal` aborts, or if the card
   * is no longer needed when its turn comes.
   */
  async ask(
    content: CardContent,
    { sessionId, callId, address }: Asker,
    signal: AbortSignal,
    isNeeded = (): boolean => true,
  ): Promise<Decision> {
    const { db, cards } = this;
    const queue = sessionQueue(sessionId);
    const nextClosing = (): Promise<unknown> => once(this.#events, 'closed', { signal }).catch(() => {});
    while (!signal.aborted && isNeeded() && cards.openIn(queue)) await nextClosing();
    if (signal.aborted || !isNeeded()) return { kind: 'void' };
    const id = db.transaction(() => {
      const added = cards.add(queue, sessionId, { kind: 'live', id: callId }, content);
      cards.show(added, content, address);
      return added;
    });
    while (!signal.aborted && cards.byId(id).state === 'open') await nextClosing();
    return cards.close(id, { kind: 'void' }).card.decision ?? { kind: 'void' };
  }
}
