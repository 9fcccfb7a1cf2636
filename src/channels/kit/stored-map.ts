import { z } from 'zod';
import { parseJson } from '../../system/json.ts';
import type { ChannelHost } from '../contract.ts';

/** A map that survives a restart. It keeps only the `maxEntries` entries that were set last. */
export class StoredMap<Value> {
  readonly #records: Map<string, Value>;

  constructor(
    private readonly state: ChannelHost['state'],
    private readonly name: string,
    schema: z.ZodType<Value>,
    private readonly maxEntries: number,
  ) {
    const stored = z.array(z.tuple([z.string(), schema])).safeParse(parseJson(state.get(name) ?? ''));
    this.#records = new Map(stored.data);
  }

  has(key: string): boolean {
    return this.#records.has(key);
  }

  get(key: string): Value | undefined {
    return this.#records.get(key);
  }

  entries(): [string, Value][] {
    return [...this.#records];
  }

  set(key: string, value: Value): void {
    this.#followErasure();
    if (this.#records.get(key) === value) return;
    this.#records.delete(key);
    this.#records.set(key, value);
    for (const old of [...this.#records.keys()].slice(0, -this.maxEntries)) this.#records.delete(old);
    this.#save();
  }

  delete(key: string): void {
    this.#followErasure();
    if (this.#records.delete(key)) this.#save();
  }

  /** What the gateway has erased from the state must not be written back. */
  #followErasure(): void {
    if (this.state.get(this.name) === undefined) this.#records.clear();
  }

  #save(): void {
    this.state.set(this.name, JSON.stringify(this.entries()));
  }
}
