// Tells the open pages that something may have changed. They ask for what they show, so no event can be missed.
import type { ServerResponse } from 'node:http';

const AT_MOST_EVERY_MS = 120;
const EVENT = 'data: changed\n\n';

export class Changes {
  readonly #pages = new Set<ServerResponse>();
  #timer: NodeJS.Timeout | undefined;

  /** The first event goes at once, for what changed while the page was not connected. */
  follow(response: ServerResponse): void {
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(EVENT);
    this.#pages.add(response);
    response.on('close', () => this.#pages.delete(response));
  }

  signal(): void {
    if (this.#pages.size === 0) return;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      // A page that has not read the last event needs no other.
      for (const page of this.#pages) if (!page.writableNeedDrain) page.write(EVENT);
    }, AT_MOST_EVERY_MS).unref();
  }
}
