// Finds any of many strings in a text, in one pass. A regular expression with thousands of choices takes seconds.

/** Strings are filed by a hash of this many of their first characters, so none may be shorter. */
const PREFIX_LENGTH = 6;
const BITS_A_CHARACTER = 3;
const HASHES = 2 ** (PREFIX_LENGTH * BITS_A_CHARACTER);

/** Each character shifts the oldest one out. */
const rolled = (hash: number, code: number): number => ((hash << BITS_A_CHARACTER) ^ code) & (HASHES - 1);

export class StringSet {
  readonly #all = new Set<string>();
  /** Each list is longest first, so that a string which begins with another is found whole. */
  readonly #byHash = new Map<number, string[]>();
  readonly #isHash = new Uint8Array(HASHES);

  get size(): number {
    return this.#all.size;
  }

  has(value: string): boolean {
    return this.#all.has(value);
  }

  add(value: string): void {
    if (value.length < PREFIX_LENGTH || this.#all.has(value)) return;
    let hash = 0;
    for (let at = 0; at < PREFIX_LENGTH; at++) hash = rolled(hash, value.charCodeAt(at));
    this.#all.add(value);
    this.#isHash[hash] = 1;
    this.#byHash.set(
      hash,
      [...(this.#byHash.get(hash) ?? []), value].sort((a, b) => b.length - a.length),
    );
  }

  /** From left to right, and the longest where several begin at one place. */
  replaceIn(text: string, replacement: (found: string) => string): string {
    if (this.#all.size === 0) return text;
    const isHash = this.#isHash;
    let [result, done, hash] = ['', 0, 0];
    for (let end = 0; end < text.length; end++) {
      hash = rolled(hash, text.charCodeAt(end));
      const start = end + 1 - PREFIX_LENGTH;
      if (isHash[hash] === 0 || start < done) continue;
      const found = this.#startingAt(text, start, hash);
      if (found === undefined) continue;
      result += text.slice(done, start) + replacement(found);
      done = start + found.length;
    }
    return result + text.slice(done);
  }

  /** Where the text ends in the first part of one of the strings, or else its length. */
  unfinishedAt(text: string): number {
    let earliest = text.length;
    for (const value of this.#all) {
      let at = text.indexOf(value.charAt(0), text.length - value.length + 1);
      while (at >= 0 && !value.startsWith(text.slice(at))) at = text.indexOf(value.charAt(0), at + 1);
      if (at >= 0) earliest = Math.min(earliest, at);
    }
    return earliest;
  }

  #startingAt(text: string, start: number, hash: number): string | undefined {
    return this.#byHash.get(hash)?.find((value) => text.startsWith(value, start));
  }
}
