// The turn loop: a small driver around `nextStep`. It never awaits a person; it returns, and is woken.
import { setTimeout as sleep } from 'node:timers/promises';
import { WEB } from '../channels/contract.ts';
import type { Config } from '../config/schema.ts';
import { plain } from '../i18n/markdown.ts';
import { messageOf } from '../i18n/problem.ts';
import { t } from '../i18n/text.ts';
import { isOutage } from '../store/faults.ts';
import { yieldIfDue } from '../system/time-slicer.ts';
import { isSettled } from './calls/call.ts';
import type { CallStep } from './calls/call-step.ts';
import type { Engine } from './engines.ts';
import { nextStep, type Step } from './next-step.ts';
import type { AgentServices } from './services.ts';
import { joinsTurn } from './sessions/mailbox.ts';
import { queueOf } from './turns/lifecycle.ts';
import { policyOf } from './turns/turn-policy.ts';
import type { Turn } from './turns/turns.ts';
import type { Verifier } from './turns/verifier.ts';

const RETRY_MS = 5000;

interface Dependencies
  extends Pick<
    AgentServices,
    | 'turns'
    | 'calls'
    | 'cards'
    | 'history'
    | 'mailbox'
    | 'lifecycle'
    | 'db'
    | 'progress'
    | 'alarms'
    | 'config'
    | 'log'
    | 'engines'
  > {
  verifier: Verifier;
  callStep: CallStep;
  builtIn: Engine;
}

/** At the console, the person sees the card and the work side by side, so there is no reason to wait long. */
function deferMsFor({ address }: Turn, { approval: { deferSeconds, consoleDeferSeconds } }: Config): number {
  return 1000 * (address.channel === WEB ? Math.min(deferSeconds, consoleDeferSeconds) : deferSeconds);
}

export class TurnLoop {
  readonly #drivers = new Map<number, Promise<void>>();
  readonly #steps = new Map<number, { stop: AbortController; asksModel: boolean }>();
  #closed = false;

  constructor(private readonly deps: Dependencies) {}

  /** Says that something stored about the session has changed. Safe to call at any time. */
  wake(sessionId: number): void {
    if (this.#closed || this.#drivers.has(sessionId)) return;
    this.#drivers.set(
      sessionId,
      Promise.resolve().then(() => this.#drive(sessionId)),
    );
  }

  isDriving(sessionId: number): boolean {
    return this.#drivers.has(sessionId);
  }

  /** Aborts the current step. The step is taken again unless its turn has ended. */
  interrupt(sessionId: number): void {
    this.#steps.get(sessionId)?.stop.abort();
  }

  /** Drops the reply that the model is writing, if any, and asks it again with what has been stored since. */
  restartRequest(sessionId: number): void {
    if (this.#steps.get(sessionId)?.asksModel) this.interrupt(sessionId);
  }

  /** Gives the current steps a moment to finish. Those that do not are resumed after the next start. */
  async close(graceMs: number): Promise<void> {
    this.#closed = true;
    const stopped = Promise.all(this.#drivers.values());
    await Promise.race([stopped, sleep(graceMs, undefined, { ref: false })]);
    for (const { stop } of this.#steps.values()) stop.abort();
    await Promise.race([stopped, sleep(graceMs, undefined, { ref: false })]);
  }

  async #drive(sessionId: number): Promise<void> {
    const { db, turns, lifecycle, verifier, progress, alarms } = this.deps;
    const alarm = `session:${sessionId}`;
    alarms.cancel(alarm);
    try {
      while (!this.#closed) {
        const turn = turns.current(sessionId) ?? lifecycle.begin(sessionId);
        if (!turn || turn.state === 'paused') return;
        const step = this.#stepFor(turn);
        if (step.kind === 'end') {
          db.transaction(() => verifier.allowsEnd(turn) && lifecycle.end(turn, turn.outcome));
        } else if (step.kind === 'sleep') {
          turns.setState(turn.id, 'sleeping');
          if (step.until) alarms.set(alarm, step.until, () => this.wake(sessionId));
          return;
        } else {
          if (turn.state === 'sleeping') turns.setState(turn.id, 'running');
          progress.working(turn);
          await this.#take(step, turn);
          // A request waits for the network anyway, and its reply should not leave before its turn has ended.
          if (step.kind !== 'request') await yieldIfDue();
        }
      }
    } catch (error) {
      alarms.set(alarm, Date.now() + (this.#fail(sessionId, error) ? 0 : RETRY_MS), () => this.wake(sessionId));
    } finally {
      progress.idle(sessionId);
      this.#drivers.delete(sessionId);
    }
  }

  #engineOf({ engine }: Turn): Engine {
    return this.deps.engines.named(engine) ?? this.deps.builtIn;
  }

  #stepFor(turn: Turn): Step {
    const { calls, cards, history, mailbox, config } = this.deps;
    const { sessionId } = turn;
    const { compactOnly, interactive } = policyOf(turn);
    const { worksWhileWaiting } = this.#engineOf(turn);
    const unreported = calls.unreported(sessionId);
    const messages = worksWhileWaiting || unreported.every(isSettled) ? mailbox.waiting(sessionId) : [];
    return nextStep({
      compactOnly,
      calls: unreported,
      lastRole: history.last(sessionId)?.role,
      hasMessages: messages.some((message) => message.state === 'waking' && joinsTurn(message, turn)),
      cardOpen: cards.openIn(queueOf(turn)) !== undefined,
      deferMs: interactive && worksWhileWaiting ? deferMsFor(turn, config()) : Number.POSITIVE_INFINITY,
      retryAt: turn.retryAt,
      now: Date.now(),
    });
  }

  async #take(step: Step, turn: Turn): Promise<void> {
    const { callStep, builtIn } = this.deps;
    const stop = new AbortController();
    this.#steps.set(turn.sessionId, { stop, asksModel: step.kind === 'request' && this.#engineOf(turn) === builtIn });
    try {
      if (step.kind === 'calls') await callStep.advance(turn, step.calls, stop.signal);
      else if (step.kind === 'compact') await this.#engineOf(turn).compact(turn, stop.signal);
      else await this.#engineOf(turn).request(turn, stop.signal);
    } catch (error) {
      if (!stop.signal.aborted) throw error;
    } finally {
      this.#steps.delete(turn.sessionId);
    }
  }

  /** Ends the turn that hit a bug. If nothing can be stored, as on a full disk, the step is tried again later. */
  #fail(sessionId: number, error: unknown): boolean {
    const { turns, lifecycle, log } = this.deps;
    log.error({ err: error, sessionId }, 'a step failed');
    if (isOutage(error)) return false;
    try {
      const turn = turns.current(sessionId);
      const cause = plain(messageOf(error));
      if (turn)
        lifecycle.abandon(
          turn,
          t(`⚠️ Nodgate hit an error and stopped this task: ${cause}`, `⚠️ Nodgate 出错，任务已中止：${cause}`),
        );
      return turn !== undefined;
    } catch {
      return false;
    }
  }
}
