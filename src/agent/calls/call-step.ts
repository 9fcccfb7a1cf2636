// Takes a call through the gate: refuse it, ask for it, or run it. A call is judged afresh each time it
// comes here, so the current policy always decides just before a run.

import { messageOf } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { yieldIfDue } from '../../system/time-slicer.ts';
import { MAX_RESULT_LENGTH } from '../../tools/contract.ts';
import type { AgentServices } from '../services.ts';
import { OPEN_PROJECT } from '../tools/open-project.ts';
import { queueOf } from '../turns/lifecycle.ts';
import type { Turn } from '../turns/turns.ts';
import { type Call, isSame, isSettled } from './call.ts';
import { type CardDependencies, cardFor, opensProject } from './call-card.ts';
import { type JudgedCall, type PreviewedCall, refusal } from './call-planner.ts';
import type { CallRunner } from './call-runner.ts';

const MAX_READS_AT_ONCE = 8;
/** The limit in characters for all the results of one reply, and the minimum that each result keeps. */
const BATCH_LENGTH = 100_000;
const MIN_LENGTH = 3000;

const CHANGED = t('Not run: things changed after this card was shown.', '未执行：卡片发出后，相关内容发生了变化。');
const UNAVAILABLE = t('Not run: the tool is not available now.', '未执行：该工具目前不可用。');

interface Dependencies
  extends Pick<AgentServices, 'db' | 'calls' | 'cards' | 'planner' | 'progress'>,
    CardDependencies {
  runner: CallRunner;
}

/** The calls after it were meant for another folder. An edited call is `void`, and has a successor. */
function failedToOpen(call: Call): boolean {
  return call.tool === OPEN_PROJECT && isSettled(call) && call.state !== 'done' && call.state !== 'void';
}

export class CallStep {
  /** By root session: settles once the calls that were woken to show their cards have been previewed. */
  readonly #cardOrder = new Map<number, Promise<unknown>>();

  constructor(private readonly deps: Dependencies) {}

  async advance(turn: Turn, [call, ...following]: [Call, ...Call[]], signal: AbortSignal): Promise<void> {
    const { db, runner } = this.deps;
    if (call.state === 'running') return runner.cutOff(turn, call);
    const previewed = await this.#admitInOrder(turn, call, signal);
    if (!previewed) return;
    const { verdict, digest, withheld } = previewed;

    const approval = call.state === 'approved' ? call.shown : undefined;
    if (approval && approval.digest !== digest) {
      const text =
        'Not run: what it would do changed after the card was shown. Look at the current state, then call again.';
      return runner.settle(turn, call, 'failed', { text }, CHANGED);
    }
    if (verdict.kind === 'ask' && approval?.grounds !== verdict.reasonKey) {
      return db.transaction(() => this.#ask(turn, previewed, following));
    }
    if (withheld) return runner.settle(turn, call, 'failed', { text: withheld });
    const neighbours = verdict.reads ? await this.#neighbouringReads(turn, following, signal) : [];
    await runner.run(turn, [previewed, ...neighbours], signal);
  }

  /**
   * Subtasks are woken oldest card first, but a diff takes longer to prepare than a command, which must not overtake it.
   * This waits only for calls that are being previewed, so an older card of a busy or paused session blocks nothing.
   */
  #admitInOrder(turn: Turn, call: Call, signal: AbortSignal): Promise<PreviewedCall | undefined> {
    const { rootSessionId: root } = turn;
    const ahead = this.#cardOrder.get(root);
    const admitted = this.#admit(turn, call, signal).then(async (previewed) => {
      if (previewed?.verdict.kind === 'ask' && call.state !== 'approved') await ahead;
      if (previewed) signal.throwIfAborted();
      return previewed;
    });
    if (call.state === 'waiting') {
      const line: Promise<unknown> = Promise.allSettled([ahead, admitted]).then(
        () => this.#cardOrder.get(root) === line && this.#cardOrder.delete(root),
      );
      this.#cardOrder.set(root, line);
    }
    return admitted;
  }

  /** Judges and previews the call, or settles it if it cannot go ahead. */
  async #admit(turn: Turn, call: Call, signal: AbortSignal): Promise<PreviewedCall | undefined> {
    const { planner, runner } = this.deps;
    let previewed: PreviewedCall;
    let whyNot = UNAVAILABLE;
    try {
      await planner.load(turn, call, signal);
      signal.throwIfAborted();
      whyNot = CHANGED;
      const judged = planner.judge(turn, call, this.#roomFor(call));
      if (this.#settleIfRefused(turn, judged)) return undefined;
      await yieldIfDue();
      previewed = await planner.preview(judged);
    } catch (error) {
      signal.throwIfAborted();
      runner.settle(turn, call, 'failed', { text: messageOf(error) }, call.shown && whyNot);
      return undefined;
    }
    signal.throwIfAborted();
    return previewed;
  }

  #settleIfRefused(turn: Turn, { call, plan, verdict }: JudgedCall): boolean {
    const { calls, runner } = this.deps;
    const named = { ...call, subject: plan.subject };
    if (verdict.kind === 'refuse') {
      const { en, zh } = verdict.reason;
      runner.settle(turn, named, 'refused', { text: refusal(verdict.reason) }, t(`Not run: ${en}.`, `未执行：${zh}。`));
      return true;
    }
    if (call.state !== 'planned' || call.edited || (verdict.reads && verdict.kind === 'allow')) return false;
    const twin = calls
      .unreported(call.sessionId)
      .find((other) => other.told === 'pending' && other.entryId < call.entryId && isSame(other, call));
    if (twin?.turnId === turn.id) {
      runner.settle(turn, named, 'refused', {
        text: `Not queued twice: this is the pending call ${twin.useId}, whose result you will be given.`,
      });
      return true;
    }
    if (!verdict.reads && calls.batchOf(call).some(failedToOpen)) {
      runner.settle(turn, named, 'void', {
        text: 'Skipped: the project that this reply was to work in was not opened.',
      });
      return true;
    }
    const asksItself = verdict.kind === 'ask' && call.cardId !== undefined;
    if (asksItself || verdict.reads || !calls.batchOf(call).some(({ state }) => state === 'denied')) return false;
    runner.settle(turn, named, 'void', { text: 'Skipped: an earlier call of the same reply was denied.' });
    return true;
  }

  #ask(turn: Turn, previewed: PreviewedCall, following: Call[]): void {
    const { calls, cards, progress } = this.deps;
    const { call, plan, verdict, digest } = previewed;
    if (call.state === 'approved') this.#supersede(call);
    const queued = call.state === 'approved' ? undefined : call.cardId;
    const cardId = queued ?? this.#queueCard(turn, previewed);
    // Later calls that will ask too get their places now, so that this card can say "1 of 3".
    // Not if this call changes the working folder, on which they depend.
    if (queued === undefined && !opensProject(plan)) {
      for (const later of following.filter((each) => each.cardId === undefined)) {
        const judged = this.#tryJudge(turn, later);
        if (judged?.verdict.kind === 'ask') this.#queueCard(turn, judged);
      }
    }
    const busy = cards.openIn(queueOf(turn)) !== undefined;
    calls.wait(
      call.id,
      plan.subject,
      busy || verdict.kind !== 'ask' ? undefined : { digest, grounds: verdict.reasonKey },
    );
    progress.showCalls(turn);
    if (busy) return;
    const asking = calls.batchOf(call).filter((each) => each.cardId !== undefined && each.state !== 'void');
    const place = { index: asking.findIndex(({ id }) => id === call.id) + 1, of: asking.length };
    cards.show(cardId, { ...cardFor(this.deps, previewed), place }, turn.address);
  }

  #supersede({ cardId }: Call): void {
    const why = t('Not run yet: there is a new reason to ask.', '尚未执行：有新的原因需要再次确认。');
    if (cardId !== undefined) this.deps.cards.annotate(cardId, why);
  }

  #queueCard(turn: Turn, judged: JudgedCall): number {
    const { calls, cards } = this.deps;
    const cardId = cards.add(
      queueOf(turn),
      turn.rootSessionId,
      { kind: 'call', id: judged.call.id },
      cardFor(this.deps, judged),
    );
    calls.setCard(judged.call.id, cardId);
    return cardId;
  }

  /** The reads that come straight after, and need no card. Anything else is left for its own step. */
  async #neighbouringReads(turn: Turn, following: Call[], signal: AbortSignal): Promise<PreviewedCall[]> {
    const reads: PreviewedCall[] = [];
    for (const call of following.slice(0, MAX_READS_AT_ONCE - 1)) {
      const judged = call.state === 'planned' ? this.#tryJudge(turn, call) : undefined;
      if (judged?.verdict.kind !== 'allow' || !judged.verdict.reads) break;
      const previewed = await this.deps.planner.preview(judged).catch(() => undefined);
      if (!previewed) break;
      reads.push(previewed);
    }
    signal.throwIfAborted();
    return reads;
  }

  /** The results of one reply have a total limit, besides the limit on each. */
  #roomFor(call: Call): number {
    const share = Math.floor(BATCH_LENGTH / this.deps.calls.batchOf(call).length);
    return Math.min(MAX_RESULT_LENGTH, Math.max(MIN_LENGTH, share));
  }

  /** Ignores an invalid call. Its error is reported when its own step comes. */
  #tryJudge(turn: Turn, call: Call): JudgedCall | undefined {
    try {
      return this.deps.planner.judge(turn, call, this.#roomFor(call));
    } catch {
      return undefined;
    }
  }
}
