// After a task that took many tries, the model is asked once a session whether to save what worked as a skill.
import { notice } from '../../agent/blocks.ts';
import type { Call } from '../../agent/calls/call.ts';
import { policyOf } from '../../agent/turns/turn-policy.ts';
import type { Turn } from '../../agent/turns/turns.ts';
import type { Core } from '../../gateway/core.ts';

const OFFER = `That task took several tries. If what finally worked would help with similar tasks, and no skill has \
it yet, call save_skill once (through call_tool) with {name, description: when to use it, body: the steps and pitfalls}. \
Otherwise reply "no". The person sees no text of this reply.`;

function tookManyTries(calls: Call[]): boolean {
  const failures = calls.filter(({ state }) => state === 'failed').length;
  return calls.length >= 8 && failures >= 2 && !calls.some(({ tool }) => tool === 'save_skill');
}

/** Call it in the transaction that ends the turn. */
export function offerSkill(
  { sessions, calls, chats, children }: Pick<Core, 'sessions' | 'calls' | 'chats' | 'children'>,
  turn: Turn,
): void {
  const { id, sessionId, address, person, title, outcome, steps } = turn;
  const isOwnersTask = policyOf(turn).interactive && person?.owner && chats.isDirect(address);
  if (outcome !== 'done' || steps <= 2 || !isOwnersTask || !tookManyTries(calls.latest(id, 100))) return;
  const session = sessions.byId(sessionId);
  if (session.guest !== undefined || session.ways.planning || !sessions.claimOffer(sessionId)) return;
  children.fork(session, 'offer', { address, title, blocks: [notice(OFFER)] });
}
