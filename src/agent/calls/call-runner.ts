// Record the intent, act, record the outcome. A call found between the two records is never run again,
// unless running it twice can do no harm.

import { clipped } from '../../i18n/format.ts';
import { code } from '../../i18n/markdown.ts';
import { type Text, t } from '../../i18n/text.ts';
import { yieldIfDue } from '../../system/time-slicer.ts';
import type { ToolResult } from '../../tools/contract.ts';
import type { ToolHook } from '../../tools/hook.ts';
import { fitResult } from '../../tools/spill.ts';
import type { AgentServices } from '../services.ts';
import type { Turn } from '../turns/turns.ts';
import type { Call, CallResult, SettledState } from './call.ts';
import type { PreviewedCall } from './call-planner.ts';
import { projectAdvice } from './project-advice.ts';
import { runWithCheckpoint } from './run-with-checkpoint.ts';
import { failure, runWithHooks, STOPPED_FIRST } from './run-with-hooks.ts';
import { ScriptLock } from './script-lock.ts';

const UNKNOWN = `Outcome unknown: the gateway stopped while this was running, so all, part or none of it may have \
happened. It was not run again. Check the current state before deciding what to do.`;
const NO_RESULT = `Outcome unknown: all, part or none of the call may have happened. It was not run again. Check the \
current state before repeating it.`;
const NO_RESULT_ON_CARD = t('No result came back: outcome unknown.', '没有收到结果，无法确定是否已执行。');

const MOVED: ToolResult = {
  text: 'Not run: a script changed where its paths lead. Look at the current state, then call again.',
  failed: true,
  onCard: t('Not run: a script changed its files first.', '未执行：相关文件已被脚本改动。'),
};

/** How often a call may come back to the gate with something new. */
const MAX_FOUND = 5;

type Dependencies = Pick<
  AgentServices,
  | 'db'
  | 'turns'
  | 'calls'
  | 'cards'
  | 'outbox'
  | 'progress'
  | 'planner'
  | 'addresses'
  | 'toolHooks'
  | 'mask'
  | 'checkpoints'
  | 'runningSandboxes'
>;

export class CallRunner {
  readonly #lock = new ScriptLock();
  #isStopping = false;

  constructor(private readonly deps: Dependencies) {}

  /** Runs calls side by side. */
  async run(turn: Turn, cleared: PreviewedCall[], signal: AbortSignal): Promise<void> {
    const { db, calls, addresses, progress } = this.deps;
    // A hook runs a command, so a call that has one does not count as a read.
    const isHooked = ({ call }: PreviewedCall): boolean => this.#hooksOf(call).length > 0;
    const admitted = db.transaction(() => {
      // One that no longer fits the limit on links stays as it is, and is judged again.
      const fitting = cleared.filter(({ followsLink, context }) => !followsLink || addresses.follow(context));
      for (const each of fitting) {
        const { call, plan, verdict } = each;
        this.#withdrawUnshownCard(call);
        calls.start(call.id, clipped(plan.subject, 500), (verdict.reads || plan.atomic === true) && !isHooked(each));
      }
      progress.showCalls(turn);
      return fitting;
    });
    if (admitted.some((each) => !each.verdict.reads || isHooked(each))) await db.durable();
    const outcomes = await Promise.allSettled(admitted.map((each) => this.#runOne(turn, each, signal)));
    const rejected = outcomes.find((outcome) => outcome.status === 'rejected');
    if (rejected) throw rejected.reason;
  }

  /** Call when the gateway begins to stop. A failure from then on may come from the stop, so it is not stored. */
  beginStop(): void {
    this.#isStopping = true;
  }

  /** For a call that is stored as running although nothing runs it. */
  cutOff(turn: Turn, call: Call): void {
    const { db, calls, outbox } = this.deps;
    db.transaction(() => {
      if (call.repeatable && call.turnId === turn.id) return calls.rewind(call.id);
      if (call.repeatable) return this.settle(turn, call, 'void', { text: 'Not finished: the turn ended first.' });
      this.settle(
        turn,
        call,
        'unknown',
        { text: UNKNOWN },
        t('Cut off while running: outcome unknown.', '执行中被打断，结果未知。'),
      );
      const what = code(clipped(call.subject || call.tool, 120));
      const text = t(
        `⚠️ Outcome unknown: Nodgate went down during ${what}. It was not run again.`,
        `⚠️ 结果未知：执行 ${what} 时 Nodgate 中断了。没有重新执行。`,
      );
      outbox.send(turn.address, { text }, { sessionId: turn.rootSessionId });
    });
  }

  /** Call at a start. The loop never comes back to a turn that was stopped or set aside with a call still running. */
  reportOrphans(): void {
    const { turns, calls } = this.deps;
    for (const call of calls.running()) {
      const turn = turns.byId(call.turnId);
      if (turn.state === 'ended' && !call.repeatable) this.cutOff(turn, call);
    }
  }

  /** `onCard` tells the person what became of a call that they had approved. */
  settle(turn: Turn, call: Call, state: SettledState, result: CallResult, onCard?: Text): void {
    const { db, turns, calls, cards, progress, mask } = this.deps;
    db.transaction(() => {
      this.#withdrawUnshownCard(call);
      calls.settle(call.id, state, { ...result, text: mask(result.text) }, clipped(call.subject, 500));
      // A correction that needed no card of its own answers on the card that was edited.
      const card = call.shown ? call.cardId : calls.editedCard(call.id);
      if (state !== 'done' && card !== undefined)
        cards.annotate(card, onCard ?? t('It did not succeed.', '执行未成功。'));
      turns.stepFinished(turn.id);
      progress.showCalls(turn);
    });
  }

  #hooksOf({ tool }: Call): ToolHook[] {
    return this.deps.toolHooks.filter((hook) => hook.appliesTo(tool));
  }

  async #runOne(turn: Turn, previewed: PreviewedCall, signal: AbortSignal): Promise<void> {
    const { db, turns, calls, planner, addresses } = this.deps;
    const { call, plan, context } = previewed;
    const stillHolds = (): Promise<boolean> => planner.stillHolds(turn, previewed);
    const hooks = this.#hooksOf(call);
    const recorded = (): Promise<ToolResult> =>
      runWithCheckpoint(this.deps, previewed, hooks.length > 0, () =>
        runWithHooks(previewed, hooks, stillHolds, signal),
      );
    const run = (): Promise<ToolResult> =>
      this.#lock.hold(previewed, signal, async (isStale) => (isStale && !(await stillHolds()) ? MOVED : recorded()));
    let result: ToolResult;
    try {
      result = signal.aborted ? STOPPED_FIRST : await run();
    } catch (error) {
      result = failure(error);
    }
    // Its turn goes on after the next start, which will find it cut off.
    if ((signal.aborted || this.#isStopping) && result.failed && turns.byId(turn.id).state !== 'ended') return;
    const stopped = signal.aborted ? t('Stopped before it finished.', '执行到一半被停止。') : result.onCard;
    // Masking a long result is heavy too.
    await yieldIfDue();
    const text =
      fitResult(context.mask(result.text) || '(no output)', context.room, context) + projectAdvice(previewed);
    db.transaction(() => {
      if (result.delegated || result.needs) return this.#keepOpen(turn, call, result);
      result.commit?.();
      if (result.links) addresses.recordLinks(context, result.links);
      const ran = { ...calls.byId(call.id), subject: plan.subject };
      if (result.cutOff && !ran.repeatable)
        this.settle(turn, ran, 'unknown', { text: `${text}\n${NO_RESULT}` }, stopped ?? NO_RESULT_ON_CARD);
      else this.settle(turn, ran, result.failed ? 'failed' : 'done', { text, images: result.images }, stopped);
    });
  }

  /** For a result that does not settle the call: it needs more effects cleared, or has started subtasks. */
  #keepOpen(turn: Turn, call: Call, { needs, commit }: ToolResult): void {
    const { turns, calls } = this.deps;
    if (turns.byId(turn.id).state === 'ended') this.settle(turn, call, 'void', { text: STOPPED_FIRST.text });
    else if (call.found.length >= MAX_FOUND)
      this.settle(turn, call, 'failed', { text: 'Given up: it kept leading elsewhere.' });
    else if (needs) calls.replan(call.id, [...call.found, ...needs]);
    else {
      calls.delegate(call.id);
      commit?.();
    }
    turns.stepFinished(turn.id);
  }

  /** A call can lose its reason to ask while it waits its turn, as when an earlier card was answered with Always allow. */
  #withdrawUnshownCard({ id, cardId, shown }: Call): void {
    if (cardId === undefined || shown) return;
    this.deps.cards.withdraw(cardId);
    this.deps.calls.setCard(id, undefined);
  }
}
