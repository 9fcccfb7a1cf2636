// Starts automations when they are due. One transaction records a run, begins it and advances the due time, so a crash
// neither loses nor repeats a run. The next time is counted from now, so many missed runs cause only one late run.
import { EventEmitter } from 'node:events';
import type { TurnReport } from '../../agent/events.ts';
import type { Core } from '../../gateway/core.ts';
import { clipped } from '../../i18n/format.ts';
import { Problem, textOf } from '../../i18n/problem.ts';
import { type Text, t } from '../../i18n/text.ts';
import { isClockInDoubt } from '../../store/clock.ts';
import type { Automation, AutomationSpec, Automations } from './automations.ts';
import type { Launcher } from './launcher.ts';
import type { Runs } from './runs.ts';
import { nextTime } from './trigger.ts';
import { pausedNotice, type ScheduleAction } from './views.ts';

const ALARM = 'automations';
const LATE_AFTER_MS = 120_000;
const RETRY_MS = 60_000;
/** After a smaller step back, the due times stay, so that a time that comes again does not run twice. */
const CLOCK_WAS_WRONG_MS = 3 * 3_600_000;
const MAX_FAILURES = 3;
const MAX_QUEUED = 20;
const KEPT_FAILING = t(`It failed ${MAX_FAILURES} times running.`, `已连续失败 ${MAX_FAILURES} 次。`);
const RAN_EARLY = t(
  'It ran early, while the clock was wrong. Resume it to have it run again at its time.',
  '时钟不准时它已提前运行过。如需到点再运行一次，请恢复它。',
);

interface Dependencies extends Pick<Core, 'db' | 'alarms' | 'outbox' | 'people'> {
  automations: Automations;
  runs: Runs;
  launcher: Launcher;
}

const isLate = (dueAt: number): boolean => Date.now() - dueAt > LATE_AFTER_MS;

/** Emits `webhooksChanged` after a commit that added or removed a webhook. */
export class Scheduler extends EventEmitter<{ webhooksChanged: [] }> {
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
      automations.add(code, spec, nextTime(spec.trigger, spec.zone, Date.now()), tokenHash);
      if (tokenHash) db.afterCommit(() => this.emit('webhooksChanged'));
    });
  }

  /** Also stops the current run. */
  pause(automation: Automation): void {
    this.#transactAndArm(() => {
      if (automation.state === 'active') this.deps.automations.setState(automation.id, 'paused');
      this.#stopRun(automation);
    });
  }

  /** Runs that were due during the pause are skipped. */
  resume(automation: Automation): void {
    const { id, trigger, zone } = automation;
    this.#transactAndArm(() => {
      this.deps.automations.setState(id, 'active', nextTime(trigger, zone, Date.now()));
      this.deps.automations.setFailures(id, 0);
      this.#beginQueued(automation);
    });
  }

  delete(automation: Automation): void {
    const { db, automations } = this.deps;
    this.#transactAndArm(() => {
      // Pause it first, so that the end of the current run does not begin a queued one.
      automations.setState(automation.id, 'paused');
      this.#stopRun(automation);
      automations.remove(automation.id);
      if (automation.tokenHash) db.afterCommit(() => this.emit('webhooksChanged'));
    });
  }

  /** Throws a `Problem` if the action is not possible in the automation's current state. */
  assertPossible(action: ScheduleAction, { id, name, state }: Automation): void {
    if (action === 'run' && this.deps.runs.running(id)) {
      throw new Problem(
        t(`"${name}" is still running. Pausing it stops that run.`, `“${name}”还在运行，暂停可以中止本次运行。`),
      );
    }
    if (action === 'resume' && state !== 'paused')
      throw new Problem(t(`"${name}" is not paused.`, `“${name}”没有暂停。`));
  }

  /** Runs it now, and leaves the due time as it is. */
  run(automation: Automation): void {
    this.#transactAndArm(() => {
      this.deps.runs.add(automation.id, 'queued', Date.now());
      this.#beginQueued(automation);
    });
  }

  /** Queues a webhook call. Calls run one at a time, in order. */
  deliver(automation: Automation, body: string): 'accepted' | 'paused' | 'full' {
    if (automation.state !== 'active') return 'paused';
    if (this.deps.runs.queued(automation.id).length >= MAX_QUEUED) return 'full';
    this.#transactAndArm(() => {
      this.deps.runs.add(automation.id, 'queued', Date.now(), body);
      this.#beginQueued(automation);
    });
    return 'accepted';
  }

  /** Records how a run ended. Call it in the transaction that ends the run's turn. */
  report({ unattended, sessionId, outcome, answer, usd }: TurnReport): void {
    const { automations, runs } = this.deps;
    const automation = unattended ? automations.byRunningSession(sessionId) : undefined;
    if (!automation || outcome === 'paused') return;
    runs.end(automation.id, outcome === 'done' && !answer ? 'silent' : outcome, usd, clipped(answer, 80));
    const failures = outcome === 'done' ? 0 : automation.failures + Number(outcome === 'failed');
    automations.setFailures(automation.id, failures);
    if (automation.state === 'paused') return;
    if (automation.state === 'active' && failures >= MAX_FAILURES) this.#suspend(automation, KEPT_FAILING);
    else this.#beginQueued(automation);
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
    if (job.kind === 'task') this.#suspend(automation, RAN_EARLY);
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
    // A one-off job has no next time, so it is queued instead of skipped.
    runs.add(id, !once && runs.running(id) ? 'skipped' : 'queued', dueAt ?? Date.now());
    this.#beginQueued(automation);
    // Keep finished jobs while the clock may be wrong: they may have to be rescheduled.
    if (once && !isLate(dueAt ?? Date.now()) && !isClockInDoubt(db, Date.now())) automations.pruneFinished();
  }

  #beginQueued(automation: Automation): void {
    const { db, runs, launcher } = this.deps;
    for (const run of runs.queued(automation.id)) {
      if (runs.running(automation.id)) return;
      const late = isLate(run.at);
      try {
        db.transaction(() => runs.begin(run.id, late, launcher.launch(automation, run, late)));
      } catch (error) {
        // A webhook call stays queued until the automation is resumed. Any other run is dropped: its time comes again.
        if (run.body === null) runs.remove(run.id);
        this.#suspend(automation, textOf(error));
        return;
      }
    }
  }

  #stopRun({ id }: Automation): void {
    const sessionId = this.deps.runs.running(id)?.sessionId;
    if (sessionId) this.deps.launcher.stop(sessionId);
  }

  #suspend(automation: Automation, why: Text): void {
    const { automations, outbox, people } = this.deps;
    this.#transactAndArm(() => {
      automations.setState(automation.id, 'paused');
      outbox.send(people.chatWithOwner(automation.address), pausedNotice(automation, why));
    });
  }

  #transactAndArm(work: () => void): void {
    this.deps.db.transaction(() => {
      work();
      this.deps.db.afterCommit(() => this.arm());
    });
  }
}
