// The card that asks whether a running command may connect to a host. The connection waits for it in memory, so such a
// card ends with its command, and with the gateway.
import { EventEmitter, once } from 'node:events';
import { type Card, type CardContent, type Decision, grantOf, sessionQueue } from '../approval/card.ts';
import type { Cards } from '../approval/cards.ts';
import type { TrustedProjects } from '../approval/trust.ts';
import type { Database } from '../store/database.ts';
import type { CallContext } from '../tools/contract.ts';

export interface ConnectionCardDependencies {
  db: Database;
  cards: Cards;
  trust: TrustedProjects;
}

type Asker = Pick<CallContext, 'sessionId' | 'callId' | 'address'>;

const isAboutConnection = ({ about }: Card): boolean => about.kind === 'connection';

export class ConnectionCards {
  /** Emits `closed` once the closing of any card has committed. */
  readonly #events = new EventEmitter().setMaxListeners(0);

  constructor(private readonly deps: ConnectionCardDependencies) {
    const { db, cards, trust } = deps;
    cards.on('closed', (card) => {
      const grant = isAboutConnection(card) ? grantOf(card) : undefined;
      if (grant?.kind === 'site' && grant.project) trust.grant(grant.project, 'site', grant.host);
      db.afterCommit(() => this.#events.emit('closed'));
    });
  }

  /** Call at start. */
  recover(): void {
    const { cards } = this.deps;
    for (const { id } of cards.waiting().filter(isAboutConnection)) cards.close(id, { kind: 'void' });
  }

  /** Waits for its place in the session's queue, and for the answer. No card is shown if it `isAllowed` by then. */
  async ask(
    content: CardContent,
    { sessionId, callId, address }: Asker,
    isAllowed: () => boolean,
    signal: AbortSignal,
  ): Promise<Decision['kind']> {
    const { db, cards } = this.deps;
    const queue = sessionQueue(sessionId);
    const nextClosing = (): Promise<unknown> => once(this.#events, 'closed', { signal }).catch(() => {});
    while (!signal.aborted && !isAllowed() && cards.openIn(queue)) await nextClosing();
    if (signal.aborted) return 'void';
    if (isAllowed()) return 'always';
    const id = db.transaction(() => {
      const added = cards.add(queue, sessionId, { kind: 'connection', id: callId }, content);
      cards.show(added, content, address);
      return added;
    });
    while (!signal.aborted && cards.byId(id).state === 'open') await nextClosing();
    return cards.close(id, { kind: 'void' }).card.decision?.kind ?? 'void';
  }
}
