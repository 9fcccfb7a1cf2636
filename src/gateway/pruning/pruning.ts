// Once a day, deletes old rows, checkpoints and temporary files.

import { join } from 'node:path';
import { isClockInDoubt } from '../../store/clock.ts';
import { rotateServiceOutput } from '../../system/log.ts';
import type { Core } from '../core.ts';
import type { Feature } from '../feature.ts';
import type { Sweep } from './sweep.ts';

const ALARM = 'pruning';
const FIRST_AFTER_MS = 10 * 60_000;
const EVERY_MS = 24 * 3_600_000;
const BETWEEN_BATCHES_MS = 25;

export function pruning(
  {
    home,
    db,
    alarms,
    log,
    checkpoints,
    sandboxes,
    jobs,
  }: Pick<Core, 'home' | 'db' | 'alarms' | 'log' | 'checkpoints' | 'sandboxes' | 'jobs'>,
  sweeps: Sweep[],
): Feature {
  let closed = false;
  /** Never resolves once the gateway has stopped, which is how a pass ends early. */
  const waitFor = (ms: number): Promise<void> =>
    new Promise((resolve) => {
      if (!closed) alarms.set(ALARM, Date.now() + ms, resolve);
    });
  const pause = (): Promise<void> => waitFor(BETWEEN_BATCHES_MS);

  const pass = async (): Promise<void> => {
    const [{ pruneRows }, { pruneFiles }] = await Promise.all([import('./rows.ts'), import('./files.ts')]);
    rotateServiceOutput(join(home, 'logs'));
    const now = Date.now();
    if (isClockInDoubt(db, now)) return;
    // Files first: on a full disk, deleting a row takes room too.
    const files = await pruneFiles(db, now, pause);
    const rows = await pruneRows(db, sweeps, now, pause);
    await (await import('../../checkpoints/prune.ts')).pruneCheckpoints(checkpoints, now);
    await sandboxes.prune(now);
    jobs.removeUnusedLogs();
    if (files + rows > 0) log.info({ files, rows }, 'pruned');
  };

  const daily = async (): Promise<void> => {
    for (await waitFor(FIRST_AFTER_MS); ; await waitFor(EVERY_MS)) {
      await pass().catch((error: unknown) => closed || log.warn({ err: error }, 'pruning failed'));
    }
  };

  return {
    start: () => void daily(),
    close: () => {
      closed = true;
      alarms.cancel(ALARM);
    },
  };
}
