import { EventEmitter } from 'node:events';

/** Timers stand still while a laptop sleeps, so the wall clock is looked at again this often. */
const MAX_WAIT_MS = 60_000;
const RETRY_MS = 5000;
/** A smaller step of the clock is an ordinary correction. */
export const JUMP_MS = 60_000;

const clockOffset = (): number => Date.now() - performance.now();

/**
 * One timer for every due time. The times themselves are stored by their owners, who set them again on start.
 * Emits `jump` when the clock has moved by more than the time that passed. Forward, that may have been sleep.
 */
export class Alarms extends EventEmitter<{ jump: [ms: number] }> {
  readonly #due = new Map<string, { at: number; ring: () => void }>();
  #timer: NodeJS.Timeout | undefined;
  #offset = clockOffset();
  #held = false;

  /** `onError` returns true if the alarm that failed should ring again a little later. */
  constructor(private readonly onError: (error: unknown) => unknown) {
    super();
  }

  /** Replaces any alarm with the same key. `at` is a wall-clock time in milliseconds. */
  set(key: string, at: number, ring: () => void): void {
    this.followClock();
    this.#due.set(key, { at, ring });
    this.#arm();
  }

  cancel(key: string): void {
    this.followClock();
    if (this.#due.delete(key)) this.#arm();
  }

  clear(): void {
    this.#due.clear();
    this.#arm();
  }

  /** Nothing rings until `release`. */
  hold(): void {
    this.#held = true;
    this.#arm();
  }

  release(): void {
    this.#held = false;
    this.#arm();
  }

  /**
   * When the clock goes back, each alarm keeps the wait that it had left. An alarm for a fixed date then rings early,
   * and its owner must set it again.
   */
  followClock(): void {
    const jump = Math.round(clockOffset() - this.#offset);
    this.#offset += jump;
    if (Math.abs(jump) <= JUMP_MS) return;
    if (jump < 0) for (const alarm of this.#due.values()) alarm.at += jump;
    this.emit('jump', jump);
  }

  #arm(): void {
    clearTimeout(this.#timer);
    if (this.#held || this.#due.size === 0) return;
    let soonest = Number.POSITIVE_INFINITY;
    for (const { at } of this.#due.values()) soonest = Math.min(soonest, at);
    this.#timer = setTimeout(() => this.#ring(), Math.min(MAX_WAIT_MS, Math.max(0, soonest - Date.now())));
  }

  #ring(): void {
    this.followClock();
    const now = Date.now();
    for (const [key, alarm] of [...this.#due]) {
      if (alarm.at > now || this.#due.get(key) !== alarm) continue;
      this.#due.delete(key);
      try {
        alarm.ring();
      } catch (error) {
        if (this.onError(error) === true) this.#due.set(key, { ...alarm, at: now + RETRY_MS });
      }
    }
    this.#arm();
  }
}
