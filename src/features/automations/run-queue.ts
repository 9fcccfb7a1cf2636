// Takes an automation's runs one at a time, and records how each ended.
import { EventEmitter } from 'node:events';
import type { TurnReport } from '../../agent/events.ts';
import type { Core } from '../../gateway/core.ts';
import { clipped } from '../../i18n/format.ts';
import { textOf } from '../../i18n/problem.ts';
import { type Text, t } from '../../i18n/text.ts';
import type { Automation, Automations } from './automations.ts';
import type { ChatNotes } from './chat-notes.ts';
import type { Launcher } from './launcher.ts';
import type { Runs } from './runs.ts';
import { runNowFootnote } from './views.ts';
import type { WatchAlert } from './watches/alerts.ts';

const LATE_AFTER_MS = 120_000;
const MAX_FAILURES = 3;
const MAX_QUEUED = 20;
const KEPT_FAILING = t(`It failed ${MAX_FAILURES} times running.`, `已连续失败 ${MAX_FAILURES} 次。`);

interface Dependencies extends Pick<Core, 'db' | 'outbox' | 'chats' | 'agent'> {
  automations: Automations;
  runs: Runs;
  launcher: Launcher;
  notes: ChatNotes;
}

export const isLate = (dueAt: number): boolean => Date.now() - dueAt > LATE_AFTER_MS;

/** Emits `stuck`, inside the transaction, for an automation that cannot go on and must be paused. */
export class RunQueue extends EventEmitter<{ stuck: [automation: Automation, why: Text] }> {
  constructor(private readonly deps: Dependencies) {
    super();
  }

  /** Queues a webhook call. Calls run one at a time, in order. */
  deliver(automation: Automation, body: string): 'accepted' | 'paused' | 'full' {
    if (automation.state !== 'active') return 'paused';
    if (this.deps.runs.queued(automation.id).length >= MAX_QUEUED) return 'full';
    this.deps.db.transaction(() => {
      this.deps.runs.add(automation.id, 'queued', Date.now(), body);
      this.beginNext(automation);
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
    this.beginNext(automation);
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
    if (state === 'active' && !watch && failures >= MAX_FAILURES) this.emit('stuck', automation, KEPT_FAILING);
    else this.beginNext(automation);
  }

  /** Begins what is queued, unless a run is under way. */
  beginNext(automation: Automation): void {
    const { db, runs, launcher } = this.deps;
    for (const run of runs.queued(automation.id)) {
      if (runs.running(automation.id)) return;
      const late = isLate(run.at);
      try {
        db.transaction(() => runs.begin(run.id, late, launcher.launch(automation, run, late)));
      } catch (error) {
        // A webhook call stays queued until the automation is resumed. Any other run is dropped: its time comes again.
        if (run.body === null) runs.remove(run.id);
        this.emit('stuck', automation, textOf(error));
        return;
      }
    }
  }

  stop({ id }: Automation): void {
    const sessionId = this.deps.runs.running(id)?.sessionId;
    if (sessionId) this.deps.launcher.stop(sessionId);
  }
}
