// Waiting between the attempts of something that failed.
import { pause } from './pause.ts';

export interface Backoff {
  firstMs: number;
  maxMs: number;
}

/** The delay before a retry: `firstMs` when `retries` is 0, then doubled each time, up to `maxMs`. There is no jitter. */
export function backoffMs({ firstMs, maxMs }: Backoff, retries: number): number {
  return Math.min(maxMs, firstMs * 2 ** retries);
}

/**
 * Runs `attempt` until it succeeds. After a failure, `delayAfter` returns the milliseconds to wait, or undefined to
 * give up and rethrow the error. Both are told how many retries came before.
 *
 * Once `signal` has aborted, no failure is retried. An abort during a wait ends the wait, and `attempt` runs once more,
 * so it must check the signal itself.
 */
export async function retry<Result>(
  attempt: (retries: number) => Promise<Result>,
  delayAfter: (error: unknown, retries: number) => number | undefined,
  signal: AbortSignal,
): Promise<Result> {
  for (let retries = 0; ; retries++) {
    try {
      return await attempt(retries);
    } catch (error) {
      const delayMs = signal.aborted ? undefined : delayAfter(error, retries);
      if (delayMs === undefined) throw error;
      await pause(delayMs, signal);
    }
  }
}
