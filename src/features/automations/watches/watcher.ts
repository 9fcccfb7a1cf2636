// Has each active watch look at its times, one look after another. Its due time is only an alarm, so that a look which
// finds nothing new writes nothing. A new state commits together with its alert, so a crash neither loses nor repeats one.
import { isDeepStrictEqual } from 'node:util';
import type { Core } from '../../../gateway/core.ts';
import { Problem } from '../../../i18n/problem.ts';
import type { Automation, Automations } from '../automations.ts';
import type { Launcher } from '../launcher.ts';
import type { RunQueue } from '../run-queue.ts';
import type { Scheduler } from '../scheduler.ts';
import { nextTime } from '../trigger.ts';
import { alertFor, checkedNotice, keptContent } from './alerts.ts';
import { ABSENT } from './content.ts';
import type { Looker, LookerDependencies } from './looker.ts';
import { calmMsFor, firstState, nextState, type Observation, type WatchState } from './next-state.ts';
import type { WatchStates } from './states.ts';
import type { Look, Watch } from './watch.ts';

const SECOND_LOOK_MS = 2000;
/** The time of a look is kept so that a restart makes up one that was missed. It need not be exact. */
const RECORD_EVERY_MS = 3_600_000;

interface Dependencies extends LookerDependencies, Pick<Core, 'db' | 'alarms' | 'outbox' | 'log'> {
  automations: Automations;
  states: WatchStates;
  scheduler: Scheduler;
  queue: RunQueue;
  launcher: Launcher;
}

const alarmOf = (id: number): string => `watch:${id}`;

export class Watcher {
  readonly #looks = new Map<number, AbortController>();
  /** The watches whose next look was asked for, and is answered even if it finds nothing new. */
  readonly #asked = new Set<number>();
  #looker: Promise<Looker> | undefined;
  #isClosed = false;

  constructor(private readonly deps: Dependencies) {}

  start(): void {
    const now = Date.now();
    for (const { id, trigger, zone } of this.deps.automations.activeWatches()) {
      const stored = this.deps.states.of(id);
      const isSettled = stored && stored.state.suspectAt === undefined;
      this.#arm(id, isSettled ? nextTime(trigger, zone, Math.min(stored.lookedAt, now)) : now);
    }
  }

  /** Call in the transaction that made, changed, paused or removed a watch. */
  changed(id: number, keepsState: boolean): void {
    if (!keepsState) this.deps.states.remove(id);
    this.deps.db.afterCommit(() => {
      this.#looks.get(id)?.abort();
      this.#arm(id, Date.now());
    });
  }

  lookNow(id: number): void {
    this.#asked.add(id);
    this.#arm(id, Date.now());
  }

  close(): void {
    this.#isClosed = true;
    for (const look of this.#looks.values()) look.abort();
  }

  #arm(id: number, at: number | undefined): void {
    if (at !== undefined && !this.#isClosed) this.deps.alarms.set(alarmOf(id), at, () => this.#begin(id));
  }

  /** A look that is under way sets the next alarm when it ends. */
  #begin(id: number): void {
    const { automations, log } = this.deps;
    if (this.#isClosed || this.#looks.has(id)) return;
    const automation = automations.byId(id);
    if (!automation?.watch || automation.state !== 'active') return void this.#asked.delete(id);
    const stop = new AbortController();
    this.#looks.set(id, stop);
    void this.#check(automation, automation.watch, stop.signal)
      .catch((error: unknown) => {
        if (stop.signal.aborted) return;
        if (!(error instanceof Problem)) throw error;
        this.deps.scheduler.suspend(automation, error.text);
      })
      .catch((error: unknown) => log.error({ err: error, watch: automation.code }, 'a look failed'))
      .then((secondLookAt) => {
        const now = Date.now();
        this.#looks.delete(id);
        this.#arm(id, stop.signal.aborted ? now : (secondLookAt ?? nextTime(automation.trigger, automation.zone, now)));
      });
  }

  /** Returns the time for a second look, if this one needs it. */
  async #check(automation: Automation, watch: Watch, signal: AbortSignal): Promise<number | undefined> {
    const { db, states, queue, launcher, outbox } = this.deps;
    const { id } = automation;
    launcher.assertAsApproved(automation);
    this.#looker ??= import('./looker.ts').then(({ Looker }) => new Looker(this.deps));
    const looker = await this.#looker;
    const look = await looker.look(watch, signal);
    const now = Date.now();
    signal.throwIfAborted();

    const stored = states.of(id);
    const before = stored?.state ?? firstState(now, watch.appears ? ABSENT : undefined);
    const seen = await observe(look, before, looker);
    const { state, alert } = nextState(before, seen, now, calmMsFor(intervalOf(automation)));
    const keepsContent = watch.changes && look.isGood && (alert !== undefined || before.mark === undefined);
    const mask = alert || keepsContent ? await looker.maskFor(watch, signal) : undefined;
    signal.throwIfAborted();

    const content = mask && keepsContent ? keptContent(look, watch, mask) : undefined;
    const isRecorded = stored && isDeepStrictEqual(state, before) && Math.abs(now - stored.lookedAt) < RECORD_EVERY_MS;
    if (alert || !isRecorded)
      db.transaction(() => {
        const earlier = alert?.isContentChanged ? states.contentOf(id) : '';
        states.save(id, state, now, content);
        if (alert && mask) queue.alert(automation, alertFor({ automation, watch, alert, look, earlier, mask }));
      });
    if (state.suspectAt !== undefined) return now + SECOND_LOOK_MS;
    if (this.#asked.delete(id) && !alert) outbox.send(automation.address, checkedNotice(automation, state, look));
    return undefined;
  }
}

async function observe(look: Look, { health }: WatchState, { online }: Looker): Promise<Observation> {
  if (look.isGood) return { kind: 'good', mark: look.mark };
  // While it is known to be down, the answer would change nothing.
  const isOffline = look.needs && health !== 'down' && !(await online.has(look.needs));
  return { kind: isOffline ? 'offline' : 'bad' };
}

function intervalOf({ trigger }: Automation): number {
  return trigger.kind === 'interval' ? trigger.ms : 0;
}
