// How a turn begins, pauses and ends, with everything that must commit together with that.
import { sessionQueue } from '../../approval/card.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';
import type { Outgoing } from '../../outbox/message.ts';
import { notice } from '../blocks.ts';
import { isSettled } from '../calls/call.ts';
import type { TurnReport } from '../events.ts';
import type { GuestSessions } from '../sessions/guest-sessions.ts';
import type { AgentStores } from '../stores.ts';
import { retryDelayMs } from './model-wait.ts';
import type { Progress } from './progress.ts';
import { headingOf, policyOf } from './turn-policy.ts';
import type { Outcome, Turn } from './turns.ts';

const ENDED_FIRST = t('Not run: the task ended first.', '未执行：任务已先行结束。');
const SUBTASKS_STOPPED = 'The turn ended first, and its subtasks were stopped. Part of their work may be done.';

/** Why a turn did not end with an answer, for the person. */
export type Explanation = Outgoing & { text: Text };

interface Dependencies
  extends Pick<
    AgentStores,
    'db' | 'sessions' | 'settings' | 'turns' | 'calls' | 'cards' | 'mailbox' | 'outbox' | 'chats' | 'files' | 'events'
  > {
  guestSessions: GuestSessions;
  progress: Progress;
}

export function queueOf({ rootSessionId }: Pick<Turn, 'rootSessionId'>): string {
  return sessionQueue(rootSessionId);
}

/** The outbox key of what explains why a turn paused or failed, by which it is found in whichever chat. */
export function failureKey({ id }: Pick<Turn, 'id'>): string {
  return `setback:${id}`;
}

/** A failure that comes in place of a final report says which task it is about, as that report would. */
export function titled(turn: Turn, why: Explanation): Explanation {
  const heading = policyOf(turn).replies === 'final' && headingOf(turn);
  return heading ? { ...why, text: joined([verbatim(heading), why.text]) } : why;
}

export class Lifecycle {
  constructor(private readonly deps: Dependencies) {}

  /** Begins a turn if the mailbox holds something that wants one. */
  begin(sessionId: number): Turn | undefined {
    const { db, sessions, settings, turns, mailbox, guestSessions } = this.deps;
    const message = mailbox.waiting(sessionId).find(({ state }) => state === 'waking');
    if (!message) return undefined;
    const { address, person, summary } = message;
    const guest = person && !person.owner ? person.name : undefined;
    return db.transaction(() => {
      if (guest !== undefined && guestSessions.hasPrivateContent(sessionId)) {
        guestSessions.branch(sessionId, address);
        return this.begin(sessionId);
      }
      sessions.recordMessage(sessionId, address, summary, guest);
      return turns.begin({ sessionId, address, person, title: summary, ...settings.runsOn(sessions.byId(sessionId)) });
    });
  }

  /** Waits for a person, after a failure. Where nobody is watching, it ends instead. */
  pause(turn: Turn, why: Explanation): void {
    const { db, turns, outbox, progress } = this.deps;
    if (!policyOf(turn).pauses) {
      this.end(turn, 'failed', { text: why.text });
      return;
    }
    db.transaction(() => {
      if (!turns.setState(turn.id, 'paused')) return;
      outbox.send(turn.address, why, { key: failureKey(turn) });
      progress.dropPreview(turn);
      this.#report(turn.id, 'paused', why);
    });
  }

  /** Sleeps until it is time to ask the model again. The loop then goes on from what is stored, so no call is repeated. */
  waitForModel(turn: Turn, why: Text, retryAfterMs = 0): void {
    const { db, turns, events } = this.deps;
    const now = Date.now();
    const since = Math.min(turn.waitingSince ?? now, now);
    db.transaction(() => {
      turns.waitForModel(turn.id, since, now + retryDelayMs(now - since, retryAfterMs));
      const wasAnswered = turn.waitingSince === null && turns.rootOf(turn).steps > 0;
      events.emit('turnWaiting', { sessionId: turn.rootSessionId, wasAnswered, why });
    });
  }

  /** Ends a turn that waits for its model. It has not failed, so nothing is reported. */
  giveUp(turn: Turn): void {
    this.#end(turn, 'stopped', undefined, false);
  }

  end(turn: Turn, outcome: Outcome, why?: Explanation): void {
    this.#end(turn, outcome, why, true);
  }

  #end(turn: Turn, outcome: Outcome, why: Explanation | undefined, isReported: boolean): void {
    const { db, sessions, turns, mailbox, outbox, files, progress, events } = this.deps;
    db.transaction(() => {
      if (!turns.end(turn.id, outcome, why?.text.en)) return;
      this.#cancelCalls(turn);
      progress.showCalls(turn);
      if (why && policyOf(turn).explains) outbox.send(turn.address, titled(turn, why), { key: failureKey(turn) });
      progress.dropPreview(turn);
      // A child's messages were for this turn alone, and its files go back with its root's answer.
      if (policyOf(turn).child) mailbox.clear(turn.sessionId);
      else if (outcome !== 'stopped') files.sendNewOutput(sessions.byId(turn.sessionId), turn.address);
      if (isReported) this.#report(turn.id, outcome, why);
      events.emit('turnEnded', { ...turn, state: 'ended', outcome });
    });
  }

  /** Ends a turn early, and tells the model why with its next request. */
  endEarly(turn: Turn, outcome: Outcome, forModel: string, why?: Explanation): void {
    const { db, mailbox } = this.deps;
    db.transaction(() => {
      this.end(turn, outcome, why);
      mailbox.post(turn.sessionId, 'quiet', { address: turn.address, summary: '', blocks: [notice(forModel)] });
    });
  }

  /** Ends a turn after an error. A queued message may be the cause, so it is kept for the next turn but does not start one. */
  abandon(turn: Turn, why: Text): void {
    const { db, mailbox } = this.deps;
    db.transaction(() => {
      mailbox.makeQuiet(turn);
      this.endEarly(turn, 'failed', 'The previous task was abandoned after an error in the gateway.', { text: why });
    });
  }

  /** Voids the calls that wait for a card, in subtasks too, and those that were to follow them. The turn goes on. */
  cancelWaitingCalls(turn: Turn): void {
    const { turns, calls, cards } = this.deps;
    // While a card is open, no step is at work on these calls.
    if (!cards.openIn(queueOf(turn))) return;
    const unsettled = turns
      .family(turn.rootSessionId)
      .filter(({ rootTurnId }) => rootTurnId === turn.id)
      .flatMap(({ sessionId }) => calls.unreported(sessionId).filter((call) => !isSettled(call)));
    const replies = unsettled.filter(({ state }) => state === 'waiting').map(({ entryId }) => entryId);
    const ids = unsettled.filter(({ entryId }) => replies.includes(entryId)).map(({ id }) => id);
    cards.voidAll(turn.rootSessionId, ({ about }) => about.kind === 'call' && ids.includes(about.id));
    for (const id of ids.filter((each) => !isSettled(calls.byId(each))))
      calls.settle(id, 'void', { text: 'Not run: the request changed first.' });
  }

  /** A running call is left to the step that runs it, which knows how far it got. */
  #cancelCalls(turn: Turn): void {
    const { turns, calls, cards } = this.deps;
    const left = calls.unreported(turn.sessionId).filter((call) => !isSettled(call) && call.state !== 'running');
    const isLeft = (id: number | null): boolean => left.some((call) => call.id === id);
    for (const child of turns.family(turn.rootSessionId)) if (isLeft(child.callId)) this.end(child, 'stopped');
    cards.voidAll(turn.rootSessionId, ({ about: { kind, id } }) =>
      kind === 'call' ? isLeft(id) : kind === 'limit' && id === turn.id,
    );
    for (const { id, state, cardId } of left.filter((call) => !isSettled(calls.byId(call.id)))) {
      calls.settle(id, 'void', { text: state === 'delegated' ? SUBTASKS_STOPPED : 'Not run: the turn ended first.' });
      if (state === 'approved' && cardId) cards.annotate(cardId, ENDED_FIRST);
    }
  }

  #report(turnId: number, outcome: TurnReport['outcome'], why: Explanation | undefined): void {
    const { turns, chats, events } = this.deps;
    const { sessionId, address, title, workedMs, usd, answer, kind } = turns.byId(turnId);
    const { reported, interactive } = policyOf({ kind });
    if (!reported) return;
    events.emit('turnReported', {
      unattended: !interactive,
      sessionId,
      address,
      title,
      outcome,
      workedMs,
      usd,
      answer: why?.text[chats.language(address)] ?? answer,
    });
  }
}
