/** At most `limit` events in any `windowMs` milliseconds. `limit` is a whole number, and at least 1. */
export interface Rate {
  limit: number;
  windowMs: number;
}

/**
 * A sliding window, kept in memory. Use `take` to refuse what is over the rate, or `freeAt` and `record` to delay it.
 * The rate is an argument because a platform's can change from one send to the next.
 */
export class RateLimiter {
  #times: number[] = [];

  /** Records an event and returns true, unless that would exceed the rate. */
  take(rate: Rate): boolean {
    if (this.freeAt(rate) > Date.now()) return false;
    this.record(rate);
    return true;
  }

  /** The earliest time at which the next event is within the rate. It may be in the past. */
  freeAt({ limit, windowMs }: Rate): number {
    const oldest = this.#pastTimes().at(-limit);
    return oldest === undefined ? 0 : oldest + windowMs;
  }

  /** The time of the latest event, or 0 if there is none. */
  lastAt(): number {
    return this.#pastTimes().at(-1) ?? 0;
  }

  /** Records an event, even one that exceeds the rate. Only the latest `limit` events are kept. */
  record({ limit }: Pick<Rate, 'limit'>): void {
    this.#times = [...this.#pastTimes(), Date.now()].slice(-limit);
  }

  /** After the clock is set back, events that now lie in the future must not block until it has caught up. */
  #pastTimes(): number[] {
    return this.#times.filter((at) => at <= Date.now());
  }
}
