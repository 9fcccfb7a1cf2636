import { setTimeout as sleep } from 'node:timers/promises';
import { HomeInUse } from '../gateway/lock.ts';

const TIMEOUT_MS = 30_000;

/**
 * Runs `lock`, which must lock the home. If the home is in use, `join` can pass the job to the running gateway.
 * If `join` returns nothing, both are retried: the lock may be held by a gateway that is starting or stopping, or by
 * another `nodgate notify`.
 */
export async function lockOrJoin<Result>(
  lock: () => Result | Promise<Result>,
  join: (inUse: HomeInUse) => Promise<Result | undefined>,
): Promise<Result> {
  for (const began = Date.now(); ; await sleep(100)) {
    try {
      return await lock();
    } catch (error) {
      if (!(error instanceof HomeInUse) || Date.now() - began > TIMEOUT_MS) throw error;
      const joined = await join(error);
      if (joined !== undefined) return joined;
    }
  }
}
