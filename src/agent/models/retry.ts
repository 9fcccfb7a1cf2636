import { setTimeout as sleep } from 'node:timers/promises';
import { ModelError, type ModelFailure } from './contract.ts';

/** A host that cannot be reached is given up quickly: the person should hear of it within seconds. */
const PATIENCE: Partial<Record<ModelFailure, { waitsMs: number[]; withinMs: number }>> = {
  unreachable: { waitsMs: [300, 1000], withinMs: 4000 },
  busy: { waitsMs: [500, 1000, 2000, 4000], withinMs: 300_000 },
};
const LONGEST_WAIT_MS = 60_000;

/** Tries again while the failure may pass, which covers a stream that broke or stalled halfway. */
export async function withRetries<Reply>(
  attempt: () => Promise<Reply>,
  onRetry: (error: ModelError) => void,
  signal: AbortSignal,
): Promise<Reply> {
  const began = Date.now();
  for (let retries = 0; ; retries++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof ModelError) || signal.aborted) throw error;
      const patience = PATIENCE[error.failure];
      const planned = patience?.waitsMs[retries];
      if (!patience || planned === undefined || Date.now() - began > patience.withinMs) throw error;
      const wait = error.retryAfterMs ?? planned;
      if (wait > LONGEST_WAIT_MS) throw error;
      onRetry(error);
      await sleep(wait, undefined, { signal });
    }
  }
}
