// A one-time code, shown only on this machine, proves that a stranger is its owner.
import { randomInt, timingSafeEqual } from 'node:crypto';
import { normalized } from '../../i18n/format.ts';

export const LIFETIME_MINUTES = 10;
const DIGITS = 8;
const GUESSES_EACH = 5;
const GUESSES_IN_ALL = 50;

export class Pairing {
  #code: string | undefined;
  #expiresAt = 0;
  #guessers: string[] = [];

  /** Replaces any earlier code. */
  issue(): string {
    this.#code = String(randomInt(10 ** DIGITS)).padStart(DIGITS, '0');
    this.#expiresAt = Date.now() + LIFETIME_MINUTES * 60_000;
    this.#guessers = [];
    return this.#code;
  }

  /** The code, for as long as it would pair. */
  get code(): string | undefined {
    return this.hasExpired ? undefined : this.#code;
  }

  /** A code whose guesses are used up still lasts its full time, so that guessing cannot force a new code. */
  get hasExpired(): boolean {
    return Date.now() >= this.#expiresAt;
  }

  /** `closed`: there is no code to guess at, or this person has had their guesses. */
  redeem(personId: string, guess: string): 'paired' | 'wrong' | 'closed' {
    const theirs = this.#guessers.filter((each) => each === personId).length;
    if (!this.#code || this.hasExpired || theirs >= GUESSES_EACH || this.#guessers.length >= GUESSES_IN_ALL)
      return 'closed';
    const typed = Buffer.from(normalized(guess).replace(/[\s-]/g, ''));
    if (typed.length === DIGITS && timingSafeEqual(typed, Buffer.from(this.#code))) {
      this.#code = undefined;
      return 'paired';
    }
    this.#guessers.push(personId);
    return 'wrong';
  }
}
