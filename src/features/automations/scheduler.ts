// Starts automations when they are due. One transaction records a run, begins it and advances the due time, so a crash
// neither loses nor repeats a run. The next time is counted from now, so many missed runs cause only one late run.
import { EventEmitter } from 'node:events';
import type { Core } from '../../gateway/core.ts';
import { Problem } from '../../i18n/problem.ts';
import { type Text, t } from '../../i18n/text.ts';
import { isClockInDoubt } from '../../store/clock.ts';
import { type Automation, type AutomationSpec, type Automations, isStoredAs } from './automations.ts';
import { isLate, type RunQueue } from './run-queue.ts';
import type { Runs } from './runs.ts';
import { nextTime } from './trigger.ts';
import { pausedNotice, type ScheduleAction } from './views.ts';

const ALARM = 'automations';
const RETRY_MS = 60_000;
/** After a smaller step back, the due times stay, so that a time that comes again does not run twice. */
const CLOCK_WAS_WRONG_MS = 3 * 3_600_000;
const RAN_EARLY = t(
  'It ran early, while the clock was wrong. Resume it to have it run again at its time.',
  '时钟不准时它已提前运行过。如需到点再运行一次，请恢复它。',
);

interface Dependencies extends Pick<Core, 'db' | 'alarms' | 'outbox' | 'people' | 'agent'> {
  automations: Automations;
  runs: Runs;
  queue: RunQueue;
}

/** A watch has no due time here: the `Watcher` keeps its times. */
function dueTime({ trigger, zone, watch }: AutomationSpec): number | undefined {
  return watch ? undefined : nextTime(trigger, zone, Date.now());
}

interface SchedulerEvents {
  /** After a commit that added or removed a webhook. */
  webhooksChanged: [];
  /** In the transaction that makes, changes, pauses, resumes or removes a watch. */
  watchChanged: [id: number, keepsState: boolean];
  lookAsked: [id: number];
}

export class Scheduler extends EventEmitter<SchedulerEvents> {
  constructor(private readonly deps: Dependencies) {
    super();
  }

  /** Sets one alarm for the earliest due time, so that waiting costs the same for any number of automations. */
  arm(): void {
    const at = this.deps.automations.nextDueAt();
    if (at === undefined) this.deps.alarms.cancel(ALARM);
    else this.deps.alarms.set(ALARM, at, () => this.#onAlarm());
  }

  /** Corrects the due times after a clock that was ahead has been set back. */
  clockSetBack(ms: number): void {
    const { automations } = this.deps;
    this.#transactAndArm(() => {
      for (const automation of this.#ranEarly()) this.#reschedule(automation);
      if (ms < CLOCK_WAS_WRONG_MS) return;
      // These due times were counted from a clock far ahead, so they would be late by as much.
      for (const { id, state, trigger, zone } of automations.dueAfter(Date.now()))
        automations.setState(id, state, nextTime(trigger, zone, Date.now()));
    });
  }

  create(code: string, spec: AutomationSpec, tokenHash?: string): void {
    const { db, automations } = this.deps;
    this.#transactAndArm(() => {
      const id = automations.add(code, spec, dueTime(spec), tokenHash);
      if (spec.watch) this.emit('watchChanged', id, false);
      if (tokenHash) db.afterCommit(() => this.emit('webhooksChanged'));
    });
  }

  /** It keeps its code, its history and a webhook's token. A run of a job that has changed is stopped. */
  update(id: number, spec: AutomationSpec, newTokenHash?: string): void {
    const { db, automations, runs } = this.deps;
    const old = automations.byId(id);
    if (!old) return;
    const isRetimed = !isStoredAs(spec.trigger, old.trigger);
    this.#transactAndArm(() => {
      automations.update(id, spec, spec.trigger.kind === 'webhook' ? (newTokenHash ?? old.tokenHash) : null);
      if (spec.trigger.kind !== old.trigger.kind || spec.job.kind !== old.job.kind) runs.removeQueued(id);
      const isActive =
        old.state === 'active' || (isRetimed && (old.state === 'finished' || spec.trigger.kind === 'once'));
      // A time that has just come, and has not run yet, must not be skipped.
      if (isActive && (isRetimed || spec.zone !== old.zone || spec.watch))
        automations.setState(id, 'active', dueTime(spec));
      if (!isStoredAs(spec.job, old.job)) this.deps.queue.stop(old);
      if (spec.watch) this.emit('watchChanged', id, isStoredAs(spec.watch, old.watch));
      db.afterCommit(() => this.emit('webhooksChanged'));
    });
  }

  /** Also stops the current run. */
  pause(automation: Automation): void {
    this.#transactAndArm(() => {
      if (automation.state === 'active') this.#setPaused(automation);
      this.deps.queue.stop(automation);
    });
  }

  /** Runs that were due during the pause are skipped. */
  resume(automation: Automation): void {
    const { id, watch } = automation;
    this.#transactAndArm(() => {
      this.deps.automations.setState(id, 'active', dueTime(automation));
      if (watch) this.emit('watchChanged', id, false);
      this.deps.automations.setFailures(id, 0);
      this.deps.queue.beginNext(automation);
    });
  }

  delete(automation: Automation): void {
    const { db, automations } = this.deps;
    this.#transactAndArm(() => {
      // Pause it first, so that the end of the current run does not begin a queued one.
      this.#setPaused(automation);
      this.deps.queue.stop(automation);
      automations.remove(automation.id);
      if (automation.tokenHash) db.afterCommit(() => this.emit('webhooksChanged'));
    });
  }

  /** Throws a `Problem` if the action is not possible in the automation's current state. */
  assertPossible(action: ScheduleAction, { id, name, state, watch }: Automation): void {
    if (action === 'run' && watch && state === 'paused')
      throw new Problem(t(`"${name}" is paused. Resume it first.`, `“${name}”已暂停，请先恢复。`));
    const sessionId = action === 'run' && !watch && this.deps.runs.running(id)?.sessionId;
    if (sessionId && this.deps.agent.isWaitingForModel(sessionId)) {
      throw new Problem(
        t(
          `"${name}" is waiting for its model, and goes on by itself.`,
          `“${name}”正在等待模型恢复连接，之后会自动继续。`,
        ),
      );
    }
    if (sessionId) {
      throw new Problem(
        t(`"${name}" is still running. Pausing it stops that run.`, `“${name}”还在运行，暂停可以中止本次运行。`),
      );
    }
    if (action === 'resume' && state !== 'paused')
      throw new Problem(t(`"${name}" is not paused.`, `“${name}”没有暂停。`));
  }

  /** Runs it now, and leaves the due time as it is. A watch takes a look. */
  run(automation: Automation): void {
    if (automation.watch) {
      this.deps.db.afterCommit(() => this.emit('lookAsked', automation.id));
      return;
    }
    this.#transactAndArm(() => {
      this.deps.runs.add(automation.id, 'queued', Date.now());
      this.deps.queue.beginNext(automation);
    });
  }

  /** Pauses it, and tells an owner why. */
  suspend(automation: Automation, why: Text): void {
    const { outbox, people } = this.deps;
    this.#transactAndArm(() => {
      this.#setPaused(automation);
      outbox.send(people.chatWithOwner(automation.address), pausedNotice(automation, why));
    });
  }

  /** One-off jobs that ran as overdue, but whose time is now in the future. A run that was on time is trusted. */
  #ranEarly(): Automation[] {
    const { db, automations } = this.deps;
    const sql = `SELECT DISTINCT code FROM automations JOIN automation_runs ON automation_id = automations.id
                 WHERE automations.state = 'finished' AND late AND at > ?`;
    return db.all<{ code: string }>(sql, Date.now()).flatMap(({ code }) => automations.byCode(code) ?? []);
  }

  /** It is safe to send a reminder twice. A task was approved for one run, so its owner decides. */
  #reschedule(automation: Automation): void {
    const { id, job, trigger, zone } = automation;
    if (job.kind === 'task') this.suspend(automation, RAN_EARLY);
    else this.deps.automations.setState(id, 'active', nextTime(trigger, zone, Date.now()));
  }

  #onAlarm(): void {
    const { db, alarms, automations } = this.deps;
    // This retry stays set if the database fails below, such as on a full disk.
    alarms.set(ALARM, Date.now() + RETRY_MS, () => this.#onAlarm());
    for (const automation of automations.due(Date.now())) db.transaction(() => this.#fire(automation));
    this.arm();
  }

  #fire(automation: Automation): void {
    const { db, automations, runs } = this.deps;
    const { id, trigger, zone, dueAt } = automation;
    const once = trigger.kind === 'once';
    if (once) automations.setState(id, 'finished');
    else automations.setState(id, 'active', nextTime(trigger, zone, Date.now()));
    this.deps.queue.giveUpIfWaiting(automation);
    // A one-off job has no next time, so it is queued instead of skipped.
    runs.add(id, !once && runs.running(id) ? 'skipped' : 'queued', dueAt ?? Date.now());
    this.deps.queue.beginNext(automation);
    // Keep finished jobs while the clock may be wrong: they may have to be rescheduled.
    if (once && !isLate(dueAt ?? Date.now()) && !isClockInDoubt(db, Date.now())) automations.pruneFinished();
  }

  #setPaused({ id, watch }: Automation): void {
    this.deps.automations.setState(id, 'paused');
    if (!watch) return;
    this.deps.runs.removeQueued(id);
    this.emit('watchChanged', id, false);
  }

  #transactAndArm(work: () => void): void {
    this.deps.db.transaction(() => {
      work();
      this.deps.db.afterCommit(() => this.arm());
    });
  }
}
