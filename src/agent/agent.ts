// What the rest of the gateway can ask of the agent. Each request only stores something, and wakes the loop.
import type { Card, CardContent } from '../approval/card.ts';
import type { Address } from '../channels/contract.ts';
import { duration } from '../i18n/format.ts';
import { plain } from '../i18n/markdown.ts';
import { type Text, t, verbatim } from '../i18n/text.ts';
import type { Person } from '../outbox/chats.ts';
import { notice, quoted } from './blocks.ts';
import type { CallRunner } from './calls/call-runner.ts';
import type { TurnLoop } from './loop.ts';
import type { AgentServices } from './services.ts';
import { type IncomingMessage, joinsTurn } from './sessions/mailbox.ts';
import type { AutomationPermissions, Session } from './sessions/session.ts';
import { queueOf } from './turns/lifecycle.ts';
import { NOTHING_TO_REPORT, policyOf } from './turns/turn-policy.ts';
import type { Turn } from './turns/turns.ts';

/** If the gateway has crashed this often during one step of a turn, that turn is probably the cause. */
const MAX_STARTS = 5;
const SHUTDOWN_GRACE_MS = 2000;

const UNATTENDED = `This is a run of an automation that the owner set up, and nobody is watching. Only your last \
reply is sent to them. If there is nothing that they asked to hear of, reply with exactly ${NOTHING_TO_REPORT}.`;

const SET_ASIDE = t(
  `⚠️ Nodgate went down ${MAX_STARTS} times while working on this, so the task was set aside. /new starts afresh.`,
  `⚠️ 处理这个任务时 Nodgate 连续中断了 ${MAX_STARTS} 次，任务已搁置。可用 /new 开启新会话。`,
);
const IN_LINE = t("I'm on someone else's request. Yours is in line.", '正在处理别人的请求，你的已排队。');

interface Dependencies
  extends Pick<
    AgentServices,
    | 'db'
    | 'sessions'
    | 'chatSessions'
    | 'settings'
    | 'turns'
    | 'cards'
    | 'addresses'
    | 'history'
    | 'mailbox'
    | 'lifecycle'
    | 'wake'
    | 'outbox'
  > {
  loop: TurnLoop;
  runner: CallRunner;
}

export class Agent {
  constructor(private readonly deps: Dependencies) {}

  /** Begins a turn, or joins the current one at its next step. Returns the message's id in the mailbox. */
  tell(sessionId: number, message: IncomingMessage): number {
    return this.deps.db.transaction(() => {
      this.#prepareFor(sessionId, message);
      return this.deps.mailbox.post(sessionId, 'waking', message);
    });
  }

  /** Like `tell`, for news that makes a reply in progress out of date. None of that reply's calls is run. */
  correct(sessionId: number, message: IncomingMessage): void {
    this.tell(sessionId, message);
    this.deps.db.afterCommit(() => this.deps.loop.restartRequest(sessionId));
  }

  /** How many of one person's messages await an answer, in any session. */
  waitingFrom(person: Person): number {
    return this.deps.mailbox.countFrom(person);
  }

  /** Like `tell`, for a message that was held until an owner confirmed it. */
  release(messageId: number): void {
    const message = this.deps.mailbox.mark(messageId, 'waking');
    if (message) this.#prepareFor(message.sessionId, message);
  }

  /** Gives a chat a new session in place of one that it shared. Its unanswered messages move with it. */
  moveOut(sessionId: number, chat: Address): void {
    const { id } = this.deps.chatSessions.begin(chat);
    this.deps.mailbox.move(sessionId, chat, id);
    this.deps.wake(id);
  }

  /** Asks an owner before acting on a message that is no longer fresh. */
  tellIfStillWanted(sessionId: number, message: IncomingMessage, ageMs: number): number {
    const { db, cards, mailbox } = this.deps;
    const age = duration(ageMs);
    const content: CardContent = {
      title: t('Still want this?', '还需要处理吗？'),
      subject: message.summary,
      lines: [
        t(`Sent ${age.en} ago, while Nodgate was offline:`, `这条消息发于 ${age.zh}前，当时 Nodgate 不在线：`),
        verbatim(`“${plain(message.summary)}”`),
      ],
      guest: message.person?.owner ? undefined : message.person?.name,
      form: { kind: 'confirm', yes: t('Run it', '执行'), no: t('Skip', '跳过') },
    };
    return db.transaction(() => {
      const id = mailbox.post(sessionId, 'held', message);
      cards.show(cards.add(`message:${id}`, sessionId, { kind: 'message', id }, content), content, message.address);
      return id;
    });
  }

  /** Compacts at once if the session is idle or paused, and otherwise before its next request. */
  compact(session: Session, address: Address, person: Person): 'begun' | 'later' | 'empty' {
    const { history, turns, settings } = this.deps;
    if (!history.last(session.id)) return 'empty';
    const turn = turns.current(session.id);
    const isCompacting = turn && policyOf(turn).compactOnly;
    if (isCompacting) this.#resume(session.id);
    else if (turn) history.setCompactionAsked(session.id, true);
    else
      turns.begin(
        { sessionId: session.id, address, person, title: '/compact', ...settings.runsOn(session) },
        'compact',
      );
    this.deps.wake(session.id);
    return !turn || isCompacting || this.#resume(session.id) ? 'begun' : 'later';
  }

  /**
   * Runs a task in a session of its own, which is current in no chat, and returns its id. Only its cards, its
   * answer and a failure reach `message.address`. It never pauses on a failure: it ends, and is reported. While its
   * model cannot be reached it waits, until `giveUp`.
   */
  runUnattended(message: Omit<IncomingMessage, 'person'>, task: string, permissions: AutomationPermissions): number {
    const { db, sessions, settings, turns, mailbox, addresses } = this.deps;
    const { address, summary: title } = message;
    return db.transaction(() => {
      const { id } = sessions.create(address, { permissions });
      sessions.recordMessage(id, address, title, undefined);
      addresses.taskApproved(id, task);
      turns.begin({ sessionId: id, address, title, ...settings.runsOn(sessions.byId(id)) }, 'automation');
      mailbox.post(id, 'waking', { ...message, blocks: [notice(UNATTENDED), ...message.blocks] });
      this.deps.wake(id);
      return id;
    });
  }

  /** Whether the session's task, or one of its subtasks, is waiting for a model that cannot be reached. */
  isWaitingForModel(sessionId: number): boolean {
    return this.deps.turns.family(sessionId).some(({ waitingSince }) => waitingSince !== null);
  }

  /** Ends such a task, with no report. Returns what it has cost. */
  giveUp(sessionId: number): number {
    const turn = this.deps.turns.current(sessionId);
    if (turn) this.deps.lifecycle.giveUp(turn);
    return turn?.usd ?? 0;
  }

  /** Tells the model something with its next request, without causing a request. */
  note(sessionId: number, text: string): void {
    const { sessions, mailbox } = this.deps;
    mailbox.post(sessionId, 'quiet', {
      address: sessions.byId(sessionId).address,
      summary: '',
      blocks: [notice(text)],
    });
  }

  /** Stops the session's work, or for a guest only their own. Returns whether there was any. */
  stop(sessionId: number, by: Person): boolean {
    const { db, turns, cards, mailbox, lifecycle } = this.deps;
    const isTheirs = ({ person }: { person?: Person }): boolean => by.owner || person?.id === by.id;
    return db.transaction(() => {
      const forks = by.owner ? turns.family(sessionId).filter((each) => policyOf(each).fork) : [];
      for (const fork of forks) lifecycle.end(fork, 'stopped');
      const turn = turns.current(sessionId);
      const queued = mailbox.waiting(sessionId).filter((message) => message.state === 'waking' && isTheirs(message));
      for (const message of queued) mailbox.mark(message.id, 'quiet');
      if (turn && isTheirs(turn)) {
        lifecycle.endEarly(
          turn,
          'stopped',
          'The person stopped the previous task. Do not take it up again unless asked.',
        );
      }
      const voided = by.owner ? cards.voidAll(sessionId) : 0;
      this.deps.wake(sessionId);
      // The person does not think of an open offer as running work.
      const asked = forks.some((fork) => !policyOf(fork).dismissible);
      return (turn !== undefined && isTheirs(turn)) || asked || queued.length > 0 || voided > 0;
    });
  }

  /** Whether a step is under way. One that was stopped takes a moment to end. */
  isWorkingOn(sessionId: number): boolean {
    return this.deps.loop.isDriving(sessionId);
  }

  /** Carries on with a paused turn for a person who asks. A guest may do so only for their own, and never past a limit. */
  retry(turn: Turn, by: Person): boolean {
    const mayRetry = by.owner || (turn.person?.id === by.id && !this.#limitCard(turn));
    return turn.state === 'paused' && mayRetry && this.#resume(turn.sessionId);
  }

  /** A turn that is not running takes the session's new model at once. Returns true if a running turn keeps the old one. */
  modelChanged(sessionId: number): boolean {
    const turn = this.deps.turns.current(sessionId);
    if (turn?.state === 'sleeping') this.#adoptModel(turn);
    this.#resume(sessionId);
    return turn?.state === 'running';
  }

  /** A message for this session will never arrive. If it was a card, nothing can be approved, so nothing runs. */
  undeliverable(sessionId: number, key: string | undefined, what: string, reason: Text): void {
    const { turns, cards, lifecycle } = this.deps;
    this.note(sessionId, `${what} could not be delivered: ${quoted(reason.en)}`);
    const turn = turns.current(sessionId);
    const card = key === undefined ? undefined : cards.undeliverable(key);
    if (card && card.about.kind !== 'message' && turn) lifecycle.end(turn, 'failed');
  }

  /** Resumes stored work after a start. The loop works out where each turn was. */
  recover(): void {
    const { db, turns, cards, mailbox, lifecycle, runner } = this.deps;
    db.transaction(() => {
      for (const turn of turns.countStart()) {
        // Its caller's connection ended with the last gateway.
        if (policyOf(turn).external) lifecycle.end(turn, 'stopped');
        else if (turn.starts >= MAX_STARTS) lifecycle.abandon(turn, SET_ASIDE);
        else this.deps.wake(turn.sessionId);
      }
      runner.reportOrphans();
      for (const sessionId of mailbox.sessionsToWake()) this.deps.wake(sessionId);
    });
    cards.recover();
  }

  /** From now on no step is taken. What is stored waits for the next start. */
  standBy(): void {
    void this.deps.loop.close(0);
  }

  async close(): Promise<void> {
    this.deps.runner.beginStop();
    await this.deps.loop.close(SHUTDOWN_GRACE_MS);
    this.deps.turns.resetStarts();
  }

  /** Carries on with a paused turn, on the session's current model and engine. Returns whether there was one. */
  #resume(sessionId: number): boolean {
    const turn = this.deps.turns.current(sessionId);
    if (turn?.state !== 'paused') return false;
    // If the limit still holds, the next step asks again.
    const card = this.#limitCard(turn);
    if (card) this.deps.cards.close(card.id, { kind: 'void' });
    this.#adoptModel(turn);
    this.deps.turns.setEngine(turn.id, this.deps.settings.engine(this.deps.sessions.byId(sessionId)));
    this.deps.turns.setState(turn.id, 'running');
    this.deps.wake(sessionId);
    return true;
  }

  #prepareFor(sessionId: number, message: Pick<IncomingMessage, 'address' | 'person'>): void {
    const { turns, lifecycle, outbox } = this.deps;
    const turn = turns.current(sessionId);
    this.deps.wake(sessionId);
    if (turn && !joinsTurn(message, turn)) {
      outbox.send(message.address, { text: IN_LINE, tone: 'quiet', incidental: true });
      // An owner's task stays as it is. A guest's must not block the queue.
      if (turn.person?.owner !== false) return;
    }
    // Neither an open offer nor a paused `/compact` may keep a person from an answer.
    for (const each of turns.family(sessionId)) if (policyOf(each).dismissible) lifecycle.end(each, 'stopped');
    if (turn?.state === 'paused' && !policyOf(turn).interactive) lifecycle.end(turn, 'stopped');
    if (!turn || !this.#limitCard(turn)) this.#resume(sessionId);
    // Writing something else instead of pressing Continue is a new request, with an allowance of its own.
    else if (message.person && joinsTurn(message, turn)) lifecycle.end(turn, 'stopped');
  }

  #limitCard(turn: Turn): Card | undefined {
    const card = this.deps.cards.openIn(queueOf(turn));
    return card?.about.kind === 'limit' ? card : undefined;
  }

  #adoptModel(turn: Turn): void {
    const { sessions, settings, turns } = this.deps;
    turns.setModel(turn.id, settings.model(sessions.byId(turn.sessionId)));
  }
}
