// Once a day, deletes old rows, checkpoints and temporary files.

import { join } from 'node:path';
import type { Turn } from '../../agent/turns/turns.ts';
import { isClockInDoubt } from '../../store/clock.ts';
import { rotateServiceOutput } from '../../system/log.ts';
import { yieldIfDue } from '../../system/time-slicer.ts';
import { MAX_SPILLED_BYTES } from '../../tools/spill.ts';
import type { Core } from '../core.ts';
import type { Feature } from '../feature.ts';
import type { Sweep } from './sweep.ts';

const ALARM = 'pruning';
const FIRST_AFTER_MS = 10 * 60_000;
const EVERY_MS = 24 * 3_600_000;
const BETWEEN_BATCHES_MS = 25;

type Dependencies = Pick<
  Core,
  'home' | 'db' | 'alarms' | 'log' | 'checkpoints' | 'sandboxes' | 'sessions' | 'search' | 'jobs' | 'budget'
>;

/** Returns how many files and rows it removed. `pause` is awaited between batches. */
export async function pruneOnce(
  { home, db, checkpoints, sandboxes, search, jobs, budget }: Dependencies,
  sweeps: Sweep[],
  now: number,
  pause: () => Promise<void>,
): Promise<{ files: number; rows: number }> {
  const [{ pruneRows }, { pruneFiles, pruneDownloads }] = await Promise.all([
    import('./rows.ts'),
    import('./files.ts'),
  ]);
  // Files first: on a full disk, deleting a row takes room too.
  const files = (await pruneFiles(db, now, pause)) + (await pruneDownloads(home, now));
  const rows = await pruneRows(db, sweeps, now, pause);
  budget.prune(now);
  await search.index.rewrite('run_words', pause);
  await (await import('../../checkpoints/prune.ts')).pruneCheckpoints(checkpoints, now);
  await sandboxes.prune(now);
  jobs.removeUnusedLogs();
  return { files, rows };
}

export function pruning(deps: Dependencies, sweeps: Sweep[]): Feature {
  const { home, db, alarms, log, sessions } = deps;
  /** Of long outputs, since their total was last brought under its limit. */
  let spilledBytes = 0;
  let closed = false;
  /** Never resolves once the gateway has stopped, which is how a pass ends early. */
  const waitFor = (ms: number): Promise<void> =>
    new Promise((resolve) => {
      if (!closed) alarms.set(ALARM, Date.now() + ms, resolve);
    });
  const pause = (): Promise<void> => waitFor(BETWEEN_BATCHES_MS);

  const pass = async (): Promise<void> => {
    rotateServiceOutput(join(home, 'logs'));
    const now = Date.now();
    if (isClockInDoubt(db, now)) return;
    const { files, rows } = await pruneOnce(deps, sweeps, now, pause);
    if (files + rows > 0) log.debug({ files, rows }, 'pruned');
  };
  const logFailure = (error: unknown): unknown => closed || log.warn({ err: error }, 'pruning failed');

  /** A frequent task could save gigabytes between two daily passes. */
  const limitSpills = async ({ sessionId, startedAt }: Turn): Promise<void> => {
    const { spilledSince, pruneFiles } = await import('./files.ts');
    const added = await spilledSince(sessions.byId(sessionId).folder, startedAt);
    spilledBytes += added;
    if (spilledBytes < MAX_SPILLED_BYTES / 8 || isClockInDoubt(db, Date.now())) return;
    spilledBytes = 0;
    await pruneFiles(db, Date.now(), yieldIfDue);
  };

  const daily = async (): Promise<void> => {
    for (await waitFor(FIRST_AFTER_MS); ; await waitFor(EVERY_MS)) {
      await pass().catch(logFailure);
    }
  };

  return {
    start: () => void daily(),
    onTurnEnded: (turn) => {
      const isPlainAnswer = turn.steps === 1 && turn.outcome === 'done';
      if (!isPlainAnswer) db.afterCommit(() => void limitSpills(turn).catch(logFailure));
    },
    close: () => {
      closed = true;
      alarms.cancel(ALARM);
    },
  };
}
