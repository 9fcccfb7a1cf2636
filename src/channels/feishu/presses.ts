// A press is answered in its acknowledgement, which therefore waits a little for the core's response.
import type { InboundPress, PressResponse } from '../contract.ts';
import { cardOf } from './card.ts';

/** After three seconds, Feishu shows the presser an error. */
const DEADLINE_MS = 2500;

export class Presses {
  readonly #waiting = new Map<string, (result?: object) => boolean>();

  /** Stores a press, then acknowledges it once: with the core's response, or with none if that is late. */
  async take(ref: string, store: () => Promise<void>, ack: (result?: object) => boolean): Promise<void> {
    const answer = (result?: object): boolean => {
      if (this.#waiting.get(ref) === answer) this.#waiting.delete(ref);
      clearTimeout(timer);
      return ack(result);
    };
    let timer: NodeJS.Timeout | undefined;
    const dueAt = Date.now() + DEADLINE_MS;
    // The response can come before `store` resolves, though never before the press is on the disk.
    this.#waiting.set(ref, answer);
    try {
      await store();
    } catch (error) {
      this.#waiting.delete(ref);
      throw error;
    }
    if (this.#waiting.has(ref)) timer = setTimeout(answer, Math.max(0, dueAt - Date.now())).unref();
  }

  /** Whether it was in time to be shown. */
  respond({ ref, address }: InboundPress, { toast, shows }: PressResponse): boolean {
    const result = {
      toast: toast ? { type: 'info', content: toast } : undefined,
      card: shows && { type: 'raw', data: cardOf(shows, address) },
    };
    return this.#waiting.get(ref)?.(result) ?? false;
  }
}
