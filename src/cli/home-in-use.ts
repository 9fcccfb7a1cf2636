import { setTimeout as sleep } from 'node:timers/promises';
import { HomeInUse } from '../gateway/lock.ts';

const PATIENCE_MS = 30_000;

/**
 * Takes the home with `take`, or lets the gateway that has it do the job with `join`. The holder of the lock
 * may also be a gateway that is starting or stopping, or another `nodgate notify`, and is then waited for.
 */
export async function takeOrJoin<Result>(
  take: () => Result | Promise<Result>,
  join: (inUse: HomeInUse) => Promise<Result | undefined>,
): Promise<Result> {
  for (const began = Date.now(); ; await sleep(100)) {
    try {
      return await take();
    } catch (error) {
      if (!(error instanceof HomeInUse) || Date.now() - began > PATIENCE_MS) throw error;
      const joined = await join(error);
      if (joined !== undefined) return joined;
    }
  }
}
