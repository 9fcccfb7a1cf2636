// A turn has nothing left to do: check its work if the owner asked for that, end it, and perhaps offer a skill.
import type { Chats } from '../../outbox/chats.ts';
import type { Database } from '../../store/database.ts';
import { notice } from '../blocks.ts';
import type { Call } from '../calls/call.ts';
import type { Calls } from '../calls/calls.ts';
import type { Children } from '../sessions/children.ts';
import type { Sessions } from '../sessions/sessions.ts';
import type { Lifecycle } from './lifecycle.ts';
import type { Turn } from './turns.ts';
import type { Verifier } from './verifier.ts';

const OFFER = `That task took several tries. If what finally worked would help with similar tasks, and no skill has \
it yet, call save_skill once (through call_tool) with {name, description: when to use it, body: the steps and pitfalls}. \
Otherwise reply "no". The person sees no text of this reply.`;

interface Dependencies {
  db: Database;
  sessions: Sessions;
  calls: Calls;
  chats: Chats;
  children: Children;
  lifecycle: Lifecycle;
  verifier: Verifier;
}

function wasHardWon(calls: Call[]): boolean {
  const failures = calls.filter(({ state }) => state === 'failed').length;
  return calls.length >= 8 && failures >= 2 && !calls.some(({ tool }) => tool === 'save_skill');
}

export class Finisher {
  constructor(private readonly deps: Dependencies) {}

  finish(turn: Turn): void {
    const { db, lifecycle, verifier } = this.deps;
    db.transaction(() => {
      if (!verifier.lets(turn)) return;
      lifecycle.end(turn, turn.outcome);
      this.#offerSkill(turn);
    });
  }

  /** After a hard-won success, once a session. */
  #offerSkill({ id, sessionId, address, person, title, outcome, steps, errand }: Turn): void {
    const { sessions, calls, chats, children } = this.deps;
    const succeeded = outcome === 'done' && steps > 2 && !errand && person?.owner && chats.isDirect(address);
    if (!succeeded || !wasHardWon(calls.latest(id, 100))) return;
    const session = sessions.byId(sessionId);
    if (session.guest !== undefined || session.ways.planning || !sessions.claimOffer(sessionId)) return;
    children.fork(session, 'offer', { address, title, blocks: [notice(OFFER)] });
  }
}
