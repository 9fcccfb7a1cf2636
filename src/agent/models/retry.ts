import { retry } from '../../system/backoff.ts';
import { ModelError, type ModelFailure } from './contract.ts';

/** A host that cannot be reached is given up quickly: the person should hear of it within seconds. */
const RETRY_POLICIES: Partial<Record<ModelFailure, { delaysMs: number[]; withinMs: number }>> = {
  unreachable: { delaysMs: [300, 1000], withinMs: 4000 },
  busy: { delaysMs: [500, 1000, 2000, 4000], withinMs: 300_000 },
};
/** A limit on tokens or requests a minute has passed after these. */
const RATE_LIMIT_POLICY = { delaysMs: [1000, 4000, 10_000, 20_000, 30_000], withinMs: 300_000 };
/** If the provider asks for a longer wait, the request fails instead. */
const MAX_DELAY_MS = 60_000;

/**
 * Retries a request after a temporary failure, including a stream that broke or stalled halfway. A rate limit is waited
 * out, unless there is a fallback model that can answer sooner.
 */
export function withRetries<Reply>(
  attempt: () => Promise<Reply>,
  { onRetry, hasFallback }: { onRetry: (error: ModelError) => void; hasFallback: boolean },
  signal: AbortSignal,
): Promise<Reply> {
  const began = Date.now();
  const unlessAborted = (retries: number): Promise<Reply> => {
    if (retries > 0) signal.throwIfAborted();
    return attempt();
  };
  const delayAfter = (error: unknown, retries: number): number | undefined => {
    if (!(error instanceof ModelError)) return undefined;
    const policy = error.isRateLimit && !hasFallback ? RATE_LIMIT_POLICY : RETRY_POLICIES[error.failure];
    const planned = policy?.delaysMs[retries];
    if (!policy || planned === undefined || Date.now() - began > policy.withinMs) return undefined;
    const delayMs = error.retryAfterMs ?? planned;
    if (delayMs > MAX_DELAY_MS) return undefined;
    onRetry(error);
    return delayMs;
  };
  return retry(unlessAborted, delayAfter, signal);
}
