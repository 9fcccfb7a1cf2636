/** Timers stand still while a laptop sleeps, so the wall clock is looked at again this often. */
const LONGEST_WAIT_MS = 60_000;

/** One timer for every due time. The times themselves are stored by their owners, who set them again on start. */
export class Alarms {
  readonly #due = new Map<string, { at: number; ring: () => void }>();
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly onError: (error: unknown) => void) {}

  /** Replaces any alarm with the same key. `at` is a wall-clock time in milliseconds. */
  set(key: string, at: number, ring: () => void): void {
    this.#due.set(key, { at, ring });
    this.#arm();
  }

  cancel(key: string): void {
    if (this.#due.delete(key)) this.#arm();
  }

  clear(): void {
    this.#due.clear();
    this.#arm();
  }

  #arm(): void {
    clearTimeout(this.#timer);
    if (this.#due.size === 0) return;
    let soonest = Number.POSITIVE_INFINITY;
    for (const { at } of this.#due.values()) soonest = Math.min(soonest, at);
    this.#timer = setTimeout(() => this.#ring(), Math.min(LONGEST_WAIT_MS, Math.max(0, soonest - Date.now())));
  }

  #ring(): void {
    const now = Date.now();
    for (const [key, alarm] of [...this.#due]) {
      if (alarm.at > now || this.#due.get(key) !== alarm) continue;
      this.#due.delete(key);
      try {
        alarm.ring();
      } catch (error) {
        this.onError(error);
      }
    }
    this.#arm();
  }
}
