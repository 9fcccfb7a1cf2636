// How a turn begins, pauses and ends, with everything that must commit together with that.
import type { Cards } from '../../approval/cards.ts';
import type { Address } from '../../channels/contract.ts';
import { plain } from '../../i18n/markdown.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';
import type { Chats } from '../../outbox/chats.ts';
import type { Outgoing } from '../../outbox/message.ts';
import type { Outbox } from '../../outbox/outbox.ts';
import type { Database } from '../../store/database.ts';
import type { FileSender } from '../../tools/chat/file-sender.ts';
import { notice } from '../blocks.ts';
import { isSettled } from '../calls/call.ts';
import type { Calls } from '../calls/calls.ts';
import type { GuestSessions } from '../sessions/guest-sessions.ts';
import type { Mailbox } from '../sessions/mailbox.ts';
import type { Sessions } from '../sessions/sessions.ts';
import type { Settings } from '../sessions/settings.ts';
import type { Progress } from './progress.ts';
import { isChild, policyOf } from './turn-policy.ts';
import type { Outcome, Turn, Turns } from './turns.ts';

const ENDED_FIRST = t('Not run: the task ended first.', '未执行：任务已先行结束。');
const SUBTASKS_STOPPED = 'The turn ended first, and its subtasks were stopped. Part of their work may be done.';

/** A turn that has ended or cannot go on, for whoever is to be told. */
export interface TurnReport {
  sessionId: number;
  address: Address;
  title: string;
  outcome: Outcome | 'paused';
  workedMs: number;
  usd: number;
  answer: string;
  /** An automation's run. If it is done and `answer` is empty, it had nothing to report. */
  unattended: boolean;
}

/** Why a turn did not end with an answer, for the person. */
export type Explanation = Outgoing & { text: Text };

interface Dependencies {
  db: Database;
  sessions: Sessions;
  guestSessions: GuestSessions;
  settings: Settings;
  turns: Turns;
  calls: Calls;
  cards: Cards;
  mailbox: Mailbox;
  outbox: Outbox;
  chats: Chats;
  files: FileSender;
  progress: Progress;
  /** Aborts the step that the session has in hand. */
  interrupt(sessionId: number): void;
  /** Runs in the turn's transaction. */
  onReport(report: TurnReport): void;
  onEnded(turn: Turn): void;
}

/** The queue in which the cards of a session and its children come one at a time. */
export function queueOf({ rootSessionId }: Pick<Turn, 'rootSessionId'>): string {
  return `session:${rootSessionId}`;
}

/** The outbox key of what explains why a turn paused or failed, by which it is found in whichever chat. */
export function failureKey({ id }: Pick<Turn, 'id'>): string {
  return `setback:${id}`;
}

/** News of an automation comes out of the blue, so it says which. */
export function titled({ errand, title }: Turn, why: Explanation): Explanation {
  return errand === 'automation' ? { ...why, text: joined([verbatim(`⏰ **${plain(title)}**`), why.text]) } : why;
}

export class Lifecycle {
  constructor(private readonly deps: Dependencies) {}

  /** Begins a turn if the mailbox holds something that wants one. */
  begin(sessionId: number): Turn | undefined {
    const { db, sessions, settings, turns, mailbox, guestSessions } = this.deps;
    const mail = mailbox.waiting(sessionId).find(({ state }) => state === 'waking');
    if (!mail) return undefined;
    const { address, person, summary } = mail;
    const guest = person && !person.owner ? person.name : undefined;
    return db.transaction(() => {
      if (guest !== undefined && guestSessions.holdsUnseen(sessionId)) {
        guestSessions.branch(sessionId, address);
        return this.begin(sessionId);
      }
      sessions.spokenTo(sessionId, address, summary, guest);
      const model = settings.model(sessions.byId(sessionId));
      return turns.begin({ sessionId, address, person, title: summary, model });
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

  end(turn: Turn, outcome: Outcome, why?: Explanation): void {
    const { db, sessions, turns, mailbox, outbox, files, progress } = this.deps;
    db.transaction(() => {
      if (!turns.end(turn.id, outcome, why?.text.en)) return;
      this.#cancelCalls(turn);
      progress.showCalls(turn);
      if (why && policyOf(turn).explains) outbox.send(turn.address, titled(turn, why), { key: failureKey(turn) });
      progress.dropPreview(turn);
      // A child's mail was for this turn alone, and its files go back with its root's answer.
      if (isChild(turn)) mailbox.clear(turn.sessionId);
      else if (outcome !== 'stopped') files.sendNewOutput(sessions.byId(turn.sessionId), turn.address);
      this.#report(turn.id, outcome, why);
      this.deps.onEnded(turn);
      db.afterCommit(() => this.deps.interrupt(turn.sessionId));
    });
  }

  /** Ends a turn before its time, and leaves the model a word on why. */
  cutShort(turn: Turn, outcome: Outcome, forModel: string, why?: Explanation): void {
    const { db, mailbox } = this.deps;
    db.transaction(() => {
      this.end(turn, outcome, why);
      mailbox.post(turn.sessionId, 'quiet', { address: turn.address, summary: '', blocks: [notice(forModel)] });
    });
  }

  /** What was said meanwhile may be what broke it, so it is kept for the next turn but does not begin one. */
  abandon(turn: Turn, why: Text): void {
    const { db, mailbox } = this.deps;
    db.transaction(() => {
      mailbox.hush(turn);
      this.cutShort(turn, 'failed', 'The previous task was abandoned after an error in the gateway.', { text: why });
    });
  }

  /** A running call is left to the step that runs it, which knows how far it got. */
  #cancelCalls(turn: Turn): void {
    const { turns, calls, cards } = this.deps;
    const left = calls.untold(turn.sessionId).filter((call) => !isSettled(call) && call.state !== 'running');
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
    const { turns, chats, onReport } = this.deps;
    const { sessionId, address, title, workedMs, usd, answer, errand } = turns.byId(turnId);
    if (!policyOf({ errand }).reported) return;
    onReport({
      unattended: errand !== null,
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
