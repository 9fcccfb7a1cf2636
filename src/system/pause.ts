/** Waits, or stops waiting when `signal` aborts. `Infinity` waits only for that. */
export function pause(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', end);
      resolve();
    };
    const timer = Number.isFinite(ms) ? setTimeout(end, ms) : undefined;
    if (signal.aborted) end();
    else signal.addEventListener('abort', end);
  });
}
