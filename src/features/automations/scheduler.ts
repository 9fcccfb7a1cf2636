// Starts automations when they are due. One transaction records a run, begins it and advances the due time, so a crash
// neither loses nor repeats a run. The next time is counted from now, so many missed runs cause only one late run.
import { EventEmitter } from 'node:events';
import type { TurnReport } from '../../agent/events.ts';
import type { Core } from '../../gateway/core.ts';
import { clipped } from '../../i18n/format.ts';
import { Problem, textOf } from '../../i18n/problem.ts';
import { type Text, t } from '../../i18n/text.ts';
import { isClockInDoubt } from '../../store/clock.ts';
import { type Automation, type AutomationSpec, type Automations, isStoredAs } from './automations.ts';
import type { ChatNotes } from './chat-notes.ts';
import type { Launcher } from './launcher.ts';
import type { Runs } from './runs.ts';
import { nextTime } from './trigger.ts';
import { pausedNotice, runNowFootnote, type ScheduleAction } from './views.ts';
import type { WatchAlert } from './watches/alerts.ts';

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

interface Dependencies extends Pick<Core, 'db' | 'alarms' | 'outbox' | 'people' | 'chats' | 'agent'> {
  notes: ChatNotes;
  automations: Automations;
  runs: Runs;
  launcher: Launcher;
}

const isLate = (dueAt: number): boolean => Date.now() - dueAt > LATE_AFTER_MS;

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
      if (!isStoredAs(spec.job, old.job)) this.#stopRun(old);
      if (spec.watch) this.emit('watchChanged', id, isStoredAs(spec.watch, old.watch));
      db.afterCommit(() => this.emit('webhooksChanged'));
    });
  }

  /** Also stops the current run. */
  pause(automation: Automation): void {
    this.#transactAndArm(() => {
      if (automation.state === 'active') this.#setPaused(automation);
      this.#stopRun(automation);
    });
  }

  /** Runs that were due during the pause are skipped. */
  resume(automation: Automation): void {
    const { id, watch } = automation;
    this.#transactAndArm(() => {
      this.deps.automations.setState(id, 'active', dueTime(automation));
      if (watch) this.emit('watchChanged', id, false);
      this.deps.automations.setFailures(id, 0);
      this.#beginQueued(automation);
    });
  }

  delete(automation: Automation): void {
    const { db, automations } = this.deps;
    this.#transactAndArm(() => {
      // Pause it first, so that the end of the current run does not begin a queued one.
      this.#setPaused(automation);
      this.#stopRun(automation);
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

  /** Tells a watch's chat of a change, and runs its task. Call it in the transaction that stores the watch's new state. */
  alert(automation: Automation, { message, headline, seen }: WatchAlert): void {
    const { outbox, chats, runs, notes } = this.deps;
    const { id, address, job } = automation;
    outbox.send(address, message);
    runs.addAlert(id, headline[chats.language(address)]);
    notes.add(automation, seen);
    if (job.kind !== 'task') return;
    // Only the latest change waits for the task: an older one is no longer true.
    runs.removeQueued(id);
    this.giveUpIfWaiting(automation);
    runs.add(id, 'queued', Date.now(), seen);
    this.#beginQueued(automation);
  }

  /** Ends the current run if it is waiting for its model. That counts as no failure. */
  giveUpIfWaiting({ id }: Automation): void {
    const { agent, runs } = this.deps;
    const sessionId = runs.running(id)?.sessionId;
    if (sessionId && agent.isWaitingForModel(sessionId)) runs.end(id, 'skipped', agent.giveUp(sessionId), '');
  }

  /** A one-off that did not get done is paused, since a finished one would be pruned. */
  keepIfNotDone({ id, state }: Automation): void {
    if (state === 'finished') this.deps.automations.setState(id, 'paused');
  }

  /** Records how a run ended. Call it in the transaction that ends the run's turn. */
  report({ unattended, sessionId, outcome, answer, usd }: TurnReport): void {
    const { automations, runs, notes, outbox } = this.deps;
    const automation = unattended ? automations.byRunningSession(sessionId) : undefined;
    if (!automation || outcome === 'paused') return;
    runs.end(automation.id, outcome === 'done' && !answer ? 'silent' : outcome, usd, clipped(answer, 80));
    const { id, address, state, trigger, watch } = automation;
    const failures = outcome === 'done' ? 0 : automation.failures + Number(outcome === 'failed');
    automations.setFailures(id, failures);
    automations.setWaiting(id, null);
    if (answer && outcome !== 'stopped') notes.add(automation, answer);
    if (trigger.kind === 'once' && trigger.at <= Date.now()) {
      if (outcome === 'done') automations.setState(id, 'finished');
      if (outcome === 'failed') {
        this.keepIfNotDone(automation);
        outbox.addFootnote(address, runNowFootnote(automation));
      }
    }
    if (state === 'paused') return;
    // A watch goes on looking, whatever becomes of its task.
    if (state === 'active' && !watch && failures >= MAX_FAILURES) this.suspend(automation, KEPT_FAILING);
    else this.#beginQueued(automation);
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
    this.giveUpIfWaiting(automation);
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
        this.suspend(automation, textOf(error));
        return;
      }
    }
  }

  #stopRun({ id }: Automation): void {
    const sessionId = this.deps.runs.running(id)?.sessionId;
    if (sessionId) this.deps.launcher.stop(sessionId);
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
