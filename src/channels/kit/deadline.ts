import type { Text } from '../../i18n/text.ts';
import { TimedOut } from './errors.ts';

/**
 * Rejects with `TimedOut` after `ms`, for work that cannot be cancelled. `name` is the platform, for the error's text.
 */
export function withTimeout<Result>(ms: number, name: Text, work: Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new TimedOut(name)), ms).unref();
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** Runs work that can be cancelled, under a signal that aborts after `ms` or with `outer`. */
export async function abortingAfter<Result>(
  ms: number,
  outer: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  // Not `AbortSignal.any`, which on Node 20 leaks a little into a long-lived signal with every call.
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  const timer = setTimeout(abort, ms);
  if (outer?.aborted) abort();
  outer?.addEventListener('abort', abort);
  try {
    return await work(stop.signal);
  } finally {
    clearTimeout(timer);
    outer?.removeEventListener('abort', abort);
  }
}
