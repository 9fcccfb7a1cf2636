// The downloads and transcriptions that are under way, so that /stop can abort those of its sender.
import type { InboundEvent } from '../../channels/contract.ts';
import { pack } from '../../outbox/address.ts';

export class ActiveDownloads {
  readonly #running = new Map<AbortController, InboundEvent>();

  async run<Result>(
    event: InboundEvent,
    closed: AbortSignal,
    work: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    const stop = new AbortController();
    this.#running.set(stop, event);
    try {
      return await work(AbortSignal.any([closed, stop.signal]));
    } finally {
      this.#running.delete(stop);
    }
  }

  stop({ address, sender }: InboundEvent): void {
    for (const [stop, event] of this.#running) {
      if (event.sender.id === sender.id && pack(event.address) === pack(address)) stop.abort();
    }
  }
}
