// A one-time code, shown only on this machine, proves that a stranger is its owner.
import { randomInt, timingSafeEqual } from 'node:crypto';
import { normalized } from '../../i18n/format.ts';
import { type Text, t } from '../../i18n/text.ts';

export const LIFETIME_MINUTES = 10;
const DIGITS = 8;
const GUESSES_EACH = 5;
const GUESSES_IN_ALL = 50;

export class Pairing {
  #code: string | undefined;
  #expiresAt = 0;
  #guessers: string[] = [];

  /** Replaces any earlier code, and returns what to tell the person at the machine. `prefixes` has each chat app's. */
  issue(prefixes = new Map<string, string>()): Text {
    this.#code = String(randomInt(10 ** DIGITS)).padStart(DIGITS, '0');
    this.#expiresAt = Date.now() + LIFETIME_MINUTES * 60_000;
    this.#guessers = [];
    const all = [...prefixes.values()];
    const usual = all.includes('/') ? '/' : (all[0] ?? '/');
    const others = [...prefixes].filter(([, prefix]) => prefix !== usual);
    const lines = [
      `${usual}pair ${this.#code}`,
      ...others.map(([channel, prefix]) => `${channel}:  ${prefix}pair ${this.#code}`),
    ].join('\n');
    return t(
      `To become an owner, send this to the bot within ${LIFETIME_MINUTES} minutes:  ${lines}`,
      `请在 ${LIFETIME_MINUTES} 分钟内把这条消息发给机器人，即可成为所有者：  ${lines}`,
    );
  }

  /** The message that pairs, for as long as it would. */
  get message(): string | undefined {
    return this.#code && !this.hasExpired ? `/pair ${this.#code}` : undefined;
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
