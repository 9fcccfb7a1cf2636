// Child sessions: the one mechanism behind subtasks, brainstorms, teams and forks. A child's turn is an ordinary
// turn, so it sleeps, asks and recovers like any other. What makes it a child is the root that it names.
import type { Address } from '../../channels/contract.ts';
import { clipped } from '../../i18n/format.ts';
import type { Person } from '../../outbox/chats.ts';
import { type CallContext, MAX_RESULT_LENGTH } from '../../tools/contract.ts';
import { fitResult } from '../../tools/spill.ts';
import { notice, quoted } from '../blocks.ts';
import type { Call } from '../calls/call.ts';
import { BUILT_IN_ENGINE } from '../engines.ts';
import type { UserBlock } from '../models/contract.ts';
import type { AgentStores } from '../stores.ts';
import type { Progress } from '../turns/progress.ts';
import type { Turn } from '../turns/turns.ts';
import type { Session } from './session.ts';

export const MAX_AT_ONCE = 6;
/** Child sessions for one task, however deep. */
const MAX_IN_ALL = 24;
/** A subtask may delegate, and its subtasks may not. */
const MAX_DEPTH = 2;

export interface Assignment {
  title: string;
  blocks: UserBlock[];
  /** An expert starts from its assignment alone. Without one, the child goes on from its parent's context. */
  agent?: string;
  readOnly?: boolean;
  /** A child of an earlier round, which carries on. */
  sessionId?: number;
}

/** What follows once all of a call's subtasks have ended: another round, or the parts of the call's result. */
export type FollowUp = (ended: Turn[]) => { next: Assignment[] } | { parts: string[] };

interface Dependencies
  extends Pick<
    AgentStores,
    'db' | 'agents' | 'sessions' | 'settings' | 'turns' | 'calls' | 'history' | 'mailbox' | 'mask' | 'wake'
  > {
  progress: Progress;
  /** By the name of the tool that delegates. */
  followUps: Record<string, FollowUp>;
}

export class Children {
  constructor(private readonly deps: Dependencies) {}

  /** Throws an error for the model if the call may not start so many subtasks. */
  checkLimits({ callerId, turnId }: CallContext, wanted: number): void {
    if (this.#depthOf(callerId) >= MAX_DEPTH) throw new Error('A subtask this deep cannot delegate. Do it yourself.');
    const left = MAX_IN_ALL - this.deps.turns.subtasksOf(turnId).length;
    if (wanted > left)
      throw new Error(`One task may have ${MAX_IN_ALL} subtasks, and ${left} are left. Do the rest yourself.`);
  }

  /** Call in the transaction that marks the call as delegated. */
  start(callId: number, assignments: Assignment[]): void {
    const { sessions, settings, turns, calls, progress } = this.deps;
    const { address, person, model, rootSessionId, rootTurnId, sessionId } = turns.byId(calls.byId(callId).turnId);
    const parent = sessions.byId(sessionId);
    const begun = assignments.map((assignment) => {
      const child = this.#sessionFor(parent, assignment, model);
      const where = { sessionId: child.id, address, person, rootSessionId, rootTurnId, callId };
      const turn = turns.begin({ ...where, title: assignment.title, ...settings.runsOn(child) }, 'subtask');
      return this.#assign(turn, assignment.blocks);
    });
    if (begun[0]) progress.showCalls(begun[0]);
  }

  /** Makes one request with a session's whole context, in parallel with its work. The session's history does not change. */
  fork(parent: Session, kind: 'offer' | 'aside', asked: Assignment & { address: Address; person?: Person }): void {
    const { db, settings, turns, calls } = this.deps;
    const { address, person, title, blocks } = asked;
    const model = turns.current(parent.id)?.model ?? settings.model(parent);
    // The fork does not inherit the reply that made these calls, but the commonest side question is "what are you doing?".
    const inHand = calls
      .unreported(parent.id)
      .map(({ tool, input, state }) => notice(`Your call ${tool} ${clipped(quoted(input), 300)} is ${state}.`));
    db.transaction(() => {
      const { id: sessionId } = this.#sessionFor(parent, asked, model);
      this.#assign(turns.begin({ sessionId, rootSessionId: parent.id, address, person, title, model }, kind), [
        ...inHand,
        ...blocks,
      ]);
    });
  }

  /** Runs in the transaction that ends any turn. When a call's last subtask ends, that call goes on. */
  ended({ callId, rootTurnId }: Turn): void {
    if (callId === null) return;
    const { turns, calls, followUps } = this.deps;
    const call = calls.byId(callId);
    const all = turns.subtasksOf(rootTurnId).filter((turn) => turn.callId === callId);
    if (turns.byId(call.turnId).state === 'ended' || all.some(({ state }) => state !== 'ended')) return;
    const followUp = followUps[call.tool]?.(all) ?? { parts: [] };
    if ('next' in followUp) this.start(callId, followUp.next);
    else this.#settle(call, all, followUp.parts);
  }

  #settle(call: Call, subtasks: Turn[], parts: string[]): void {
    const { sessions, turns, calls, progress, mask, wake } = this.deps;
    const place = { folder: sessions.byId(call.sessionId).folder, callId: call.id };
    const share = Math.floor(MAX_RESULT_LENGTH / parts.length);
    const text = parts.map((part) => fitResult(mask(part), share, place)).join('\n\n');
    calls.settle(call.id, subtasks.some(({ outcome }) => outcome === 'done') ? 'done' : 'failed', { text });
    turns.addWork(call.turnId, Math.max(...subtasks.map(({ workedMs }) => workedMs)));
    progress.showCalls(turns.byId(call.turnId));
    wake(call.sessionId);
  }

  #sessionFor(parent: Session, { agent, readOnly, sessionId }: Assignment, parentsModel: string): Session {
    const { agents, sessions, settings, history, calls } = this.deps;
    if (sessionId !== undefined) return sessions.byId(sessionId);
    const expert = agent === undefined ? undefined : agents.get(agent);
    const parentsEngine = settings.engine(parent) ?? BUILT_IN_ENGINE;
    const chosen = {
      model: expert?.model ?? parentsModel,
      thinking: expert?.thinking ?? settings.thinking(parent),
      engine: expert?.engine ?? parentsEngine,
    };
    const member = this.#idleMember(parent, agent);
    if (member) {
      sessions.choose(member.id, chosen);
      return sessions.byId(member.id);
    }
    const child = sessions.createChild(parent, { chosen, agent, ways: { planning: readOnly } });
    // A reply whose calls have no results yet cannot be sent to a model, so the inheritance stops short of it.
    const unanswered = calls.unreported(parent.id).find(({ told }) => told === 'nothing');
    const lastId = unanswered ? unanswered.entryId - 1 : (history.last(parent.id)?.id ?? 0);
    if (agent === undefined) history.inherit(child.id, lastId);
    return child;
  }

  /** A member of a team keeps its session, and so its memory, from one assignment to the next. */
  #idleMember(parent: Session, agent: string | undefined): Session | undefined {
    const { sessions, turns } = this.deps;
    if (agent === undefined || !parent.ways.team?.includes(agent)) return undefined;
    return sessions.childrenAs(parent.id, agent).find(({ id }) => !turns.current(id));
  }

  #assign(turn: Turn, blocks: UserBlock[]): Turn {
    this.deps.mailbox.post(turn.sessionId, 'waking', { address: turn.address, summary: turn.title, blocks });
    this.deps.wake(turn.sessionId);
    return turn;
  }

  #depthOf(sessionId: number): number {
    const { parentId } = this.deps.sessions.byId(sessionId);
    return parentId === undefined ? 0 : 1 + this.#depthOf(parentId);
  }
}
