const MINUTE_MS = 60_000;

/** So many a minute, which keeps a program in a loop from flooding a phone. */
export class Allowance {
  #taken: number[] = [];

  constructor(readonly perMinute: number) {}

  take(): boolean {
    const now = Date.now();
    this.#taken = this.#taken.filter((at) => now - at < MINUTE_MS);
    if (this.#taken.length >= this.perMinute) return false;
    this.#taken.push(now);
    return true;
  }
}
