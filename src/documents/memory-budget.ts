/** Lets work start only while the shares of all that runs fit in the total. Small work may pass large work that waits. */
export class MemoryBudget {
  readonly #waiting = new Set<() => void>();

  constructor(private free: number) {}

  async run<Result>(share: number, signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    while (share > this.free) await this.#released(signal);
    this.free -= share;
    try {
      return await work();
    } finally {
      this.free += share;
      for (const wake of this.#waiting) wake();
    }
  }

  async #released(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    await new Promise<void>((resolve) => {
      const wake = (): void => {
        this.#waiting.delete(wake);
        signal.removeEventListener('abort', wake);
        resolve();
      };
      this.#waiting.add(wake);
      signal.addEventListener('abort', wake);
    });
    signal.throwIfAborted();
  }
}
