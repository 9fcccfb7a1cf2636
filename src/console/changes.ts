// Tells the open pages that something may have changed. Each then fetches its data again, so no change can be missed.
import type { ServerResponse } from 'node:http';

const MIN_INTERVAL_MS = 120;
const EVENT = 'data: changed\n\n';

export class Changes {
  readonly #subscribers = new Set<ServerResponse>();
  #timer: NodeJS.Timeout | undefined;

  /** The first event goes at once, for what changed while the page was not connected. */
  subscribe(response: ServerResponse): void {
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(EVENT);
    this.#subscribers.add(response);
    response.on('close', () => this.#subscribers.delete(response));
  }

  notify(): void {
    if (this.#subscribers.size === 0) return;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      // A page that has not yet read the last event does not need another.
      for (const subscriber of this.#subscribers) if (!subscriber.writableNeedDrain) subscriber.write(EVENT);
    }, MIN_INTERVAL_MS).unref();
  }
}
