// A job is stored before its keeper starts, so its end is reported once, whenever the gateway dies.
import { setMaxListeners } from 'node:events';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { duration } from '../../i18n/format.ts';
import type { Mask } from '../../i18n/mask.ts';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import type { Database } from '../../store/database.ts';
import type { Alarms } from '../../system/alarms.ts';
import { Keeper, type KeptEnd } from '../../system/keeper.ts';
import type { RunningGroup } from '../../system/process.ts';
import type { CallContext } from '../contract.ts';
import { tailOf } from '../spill.ts';
import { resultOf } from './command.ts';
import { type EndedJob, type Job, type JobRecord, type JobSandbox, replaced, type StopReason } from './job.ts';
import { JobRows } from './job-rows.ts';
import { terminalText } from './terminal-text.ts';

const MAX_PER_SESSION = 8;
const MAX_TOTAL = 32;
/** How many ended jobs can still be listed and read. */
const MAX_ENDED_KEPT = 50;
const MAX_LOG_BYTES = 1024 * 1024;
const TAIL_BYTES = 32 * 1024;
const TAIL_LENGTH = 2000;

const LOST = 'Its end was not seen, as happens when the computer restarts. How far it got is unknown.';
const NO_STATUS = 'Its exit code is unknown, because the script that started it had already ended.';

interface Dependencies {
  db: Database;
  home: string;
  alarms: Pick<Alarms, 'set' | 'cancel'>;
  /** Masks the gateway's keys, and the values of the secret files around this folder. */
  maskIn(folder: string): Promise<Mask>;
  /** Called inside the transaction that records an end. */
  onEnd(ended: EndedJob): void;
  /** The row stays open, so the next start reports the end. */
  onError(error: unknown): void;
}

export interface NewJob {
  command: string;
  /** What it has printed so far, masked. */
  output: string;
  isAwaited: boolean;
  timeoutMs: number | undefined;
  sandbox: JobSandbox | undefined;
  /** The words that start a program in its network namespace. */
  enter: string[] | undefined;
}

function timedOut(ms: number): StopReason {
  const limit = duration(ms);
  return {
    outcome: `Timed out after ${limit.en}, and was ended with its children.`,
    shown: t(`it reached its time limit of ${limit.en}`, `已达到 ${limit.zh}的时限`),
  };
}

function outcomeOf(end: KeptEnd | undefined, output: string): string {
  if (!end) return LOST;
  return end.status === undefined ? NO_STATUS : resultOf({ status: end.status, leftChildren: false }, output).outcome;
}

export class Jobs {
  readonly #rows: JobRows;
  readonly #folder: string;
  readonly #live = new Map<number, { keeper: Keeper; recorded: Promise<void> }>();
  readonly #closed = new AbortController();

  constructor(private readonly deps: Dependencies) {
    this.#rows = new JobRows(deps.db);
    this.#folder = join(deps.home, 'jobs');
    setMaxListeners(0, this.#closed.signal);
  }

  /** Call at start. Returns the jobs that were running when the last gateway stopped. Some may have ended since. */
  recover(): Job[] {
    const jobs = this.#rows.unended().map((record) => {
      const keeper = this.#keeperOf(record.id);
      if (record.stopping) keeper.stop();
      return this.#follow(record, keeper, keeper.isAlive ? undefined : (keeper.end()?.at ?? Date.now()));
    });
    this.removeUnusedLogs();
    return jobs;
  }

  /** Throws if the session may not start another in the background. What a command leaves running is always kept. */
  checkLimits(sessionId: number): void {
    const running = this.running();
    if (running.filter((job) => job.sessionId === sessionId).length >= MAX_PER_SESSION) {
      throw new Problem(
        t(
          `This session already has ${MAX_PER_SESSION} jobs running. Stop one first.`,
          `本会话已有 ${MAX_PER_SESSION} 个后台作业，请先停止一个。`,
        ),
      );
    }
    if (running.length >= MAX_TOTAL) {
      throw new Problem(
        t(
          `${MAX_TOTAL} jobs are running already, across all sessions. Stop one first.`,
          `所有会话合计已有 ${MAX_TOTAL} 个后台作业，请先停止一个。`,
        ),
      );
    }
  }

  start(running: RunningGroup, context: CallContext, job: NewJob): Job {
    const { command, output, isAwaited, timeoutMs, sandbox, enter } = job;
    const { sessionId, turnId, callId, address, cwd, mask } = context;
    const startedAt = Date.now();
    const deadline = timeoutMs === undefined ? undefined : Math.round(startedAt + timeoutMs);
    const record = {
      ...{ sessionId, turnId, callId, address, cwd, startedAt, isAwaited, deadline, sandbox },
      command: mask(command),
    };
    const id = this.#rows.add(record, output);
    let keeper: Keeper;
    try {
      keeper = Keeper.start(this.#keeperOf(id).folder, running, { enter, guarded: sandbox?.guarded });
    } catch (error) {
      this.#rows.remove(id);
      throw error;
    }
    return this.#follow({ ...record, id }, keeper, undefined);
  }

  /** Of all sessions, oldest first. One that is being stopped does not count. */
  running(): JobRecord[] {
    return this.#rows.unended().filter(({ stopping }) => !stopping);
  }

  /** Of all sessions, with the ended ones that are still kept. */
  all(): JobRecord[] {
    return this.#rows.all();
  }

  /** How a job's process ended, if that was seen. */
  endOf(id: number): KeptEnd | undefined {
    return this.#keeperOf(id).end();
  }

  /** Also the ended ones that are still kept. */
  ofSession(sessionId: number): JobRecord[] {
    return this.#rows.ofSession(sessionId);
  }

  byId(id: number): JobRecord | undefined {
    return this.#rows.byId(id);
  }

  /** The end of a job's output, masked. */
  async log({ id, cwd }: Pick<JobRecord, 'id' | 'cwd'>, maxBytes = MAX_LOG_BYTES): Promise<string> {
    const early = this.#rows.earlyOutput(id);
    const mask = await this.deps.maskIn(cwd);
    const { bytes, isWhole } = this.#keeperOf(id).log(maxBytes);
    const text = mask(terminalText(bytes));
    if (isWhole) return early + text;
    // The cut may lie inside a secret, and half of one would not be recognised.
    const start = text.indexOf('\n') + 1 || Math.floor(text.length / 2);
    return `[… Earlier output is not kept …]\n${tailOf(text, text.length - start)}`;
  }

  /** May be called in a transaction. Resolves when the job's end has been recorded, and never rejects. */
  stop(id: number, reason: StopReason): Promise<void> {
    const live = this.#live.get(id);
    if (!live) return Promise.resolve();
    this.#rows.setStopping(id, reason);
    this.deps.db.afterCommit(() => live.keeper.stop());
    return live.recorded;
  }

  /** Call after rows have been deleted. */
  removeUnusedLogs(): void {
    const known = new Set([...this.#rows.ids(), ...this.#live.keys()].map(String));
    for (const name of existsSync(this.#folder) ? readdirSync(this.#folder) : []) {
      if (!known.has(name)) rmSync(join(this.#folder, name), { recursive: true, force: true });
    }
  }

  /** Call before the database closes. The jobs run on. */
  close(): void {
    this.#closed.abort();
    this.#live.clear();
  }

  #keeperOf(id: number): Keeper {
    return new Keeper(join(this.#folder, String(id)));
  }

  #follow(record: Omit<JobRecord, 'stopping' | 'outcome'>, keeper: Keeper, endedAt: number | undefined): Job {
    const { id, deadline, startedAt } = record;
    const { signal } = this.#closed;
    const gone = new Promise<void>((resolve) => void keeper.gone(signal).then(() => signal.aborted || resolve()));
    const job: Job = { ...record, endedAt, gone, keeperPid: () => keeper.pid, stop: (reason) => this.stop(id, reason) };
    const recorded = gone.then(() => this.#record(job, keeper)).catch(this.deps.onError);
    this.#live.set(id, { keeper, recorded });
    if (deadline !== undefined && endedAt === undefined) {
      this.deps.alarms.set(`job:${id}`, deadline, () => void this.stop(id, timedOut(deadline - startedAt)));
    }
    return job;
  }

  async #record(job: Job, keeper: Keeper): Promise<void> {
    const { id, endedAt } = job;
    const { db, alarms, onEnd } = this.deps;
    alarms.cancel(`job:${id}`);
    const end = keeper.end();
    const output = await this.log(job, TAIL_BYTES);
    const notes = (await job.beforeEnd?.({ output, failed: end?.status !== 0 })) ?? [];
    if (!this.#live.delete(id)) return;
    db.transaction(() => {
      if (end?.wasReplaced) this.#rows.setStopping(id, replaced());
      const record = this.#rows.byId(id);
      const outcome = record?.stopping?.outcome ?? [outcomeOf(end, output), ...notes].join(' ');
      if (!record || !this.#rows.end(id, outcome)) return;
      onEnd({
        ...record,
        outcome,
        endedAt: end?.at ?? Date.now(),
        status: end?.status,
        isLost: !end,
        isLate: endedAt !== undefined,
        tail: tailOf(output.trimEnd(), TAIL_LENGTH),
      });
      this.#rows.keepLatestEnded(MAX_ENDED_KEPT);
    });
    this.removeUnusedLogs();
  }
}
