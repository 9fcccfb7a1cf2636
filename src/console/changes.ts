// Tells the open pages that something may have changed. Each then fetches its data again, so no change can be missed.
// It uses WebSockets, because a browser allows a site only six HTTP connections, across all its tabs.
import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';

const MIN_INTERVAL_MS = 120;

export class Changes {
  // A page sends nothing.
  readonly #sockets = new WebSocketServer({ noServer: true, maxPayload: 1, handleProtocols: () => 'changes' });
  #timer: NodeJS.Timeout | undefined;

  subscribe(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    this.#sockets.handleUpgrade(request, socket, head, (page) => page.on('error', () => page.terminate()));
  }

  notify(): void {
    if (this.#sockets.clients.size === 0) return;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      // A page that has not yet read the last event does not need another.
      for (const page of this.#sockets.clients) if (page.bufferedAmount === 0) page.send('changed');
    }, MIN_INTERVAL_MS).unref();
  }
}
