const OPEN = '<think>';
const CLOSE = '</think>';

/** Some servers open the text with the reasoning, in tags that can be split between any two pieces. */
export class ThinkTags {
  thought = '';
  #state: 'undecided' | 'thinking' | 'after' | 'text' = 'undecided';
  #held = '';

  /** Returns what may be shown of this piece. */
  add(piece: string): string {
    if (this.#state === 'text') return piece;
    if (this.#state === 'thinking') return this.#think(piece);
    const start = (this.#held + piece).trimStart();
    const isUndecided = this.#state === 'undecided';
    this.#held = isUndecided && OPEN.startsWith(start) ? start : '';
    if (!start || this.#held) return '';
    const opens = isUndecided && start.startsWith(OPEN);
    this.#state = opens ? 'thinking' : 'text';
    return opens ? this.#think(start.slice(OPEN.length)) : start;
  }

  /** What was held back for a tag that never came. */
  end(): string {
    return this.#held;
  }

  #think(piece: string): string {
    const searched = Math.max(0, this.thought.length - CLOSE.length);
    this.thought += piece;
    const close = this.thought.indexOf(CLOSE, searched);
    if (close < 0) return '';
    const rest = this.thought.slice(close + CLOSE.length);
    this.thought = this.thought.slice(0, close);
    this.#state = 'after';
    return this.add(rest);
  }
}
