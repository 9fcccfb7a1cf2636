import type { ChannelHost } from '../contract.ts';

const MOST_ENTRIES = 200;

/** The latest entries of a map, kept under one key of the channel's state. */
export class Memo {
  readonly #entries: Map<string, string>;

  constructor(
    private readonly state: ChannelHost['state'],
    private readonly name: string,
  ) {
    this.#entries = new Map(JSON.parse(state.get(name) ?? '[]'));
  }

  has(key: string): boolean {
    return this.#entries.has(key);
  }

  get(key: string): string | undefined {
    return this.#entries.get(key);
  }

  set(key: string, value = ''): void {
    if (this.#entries.get(key) === value) return;
    this.#entries.set(key, value);
    for (const oldest of [...this.#entries.keys()].slice(0, -MOST_ENTRIES)) this.#entries.delete(oldest);
    this.state.set(this.name, JSON.stringify([...this.#entries]));
  }
}
