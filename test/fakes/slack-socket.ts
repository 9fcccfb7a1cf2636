// Socket Mode: an address is good once, each envelope goes to one socket, and an event comes again until it is acknowledged.
import { onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';

export class FakeSocketMode {
  sockets = new Set();
  /** Each as `{ frame, acked }`. */
  envelopes = [];
  #tickets = new Set();
  #issued = 0;

  constructor(server, slack) {
    this.slack = slack;
    const verifyClient = ({ req }) => this.#tickets.delete(req.url) || !slack.refusals.push('a used socket address');
    new WebSocketServer({ server, verifyClient }).on('connection', (socket) => this.#accept(socket));
    onTestFinished(() => this.drop());
  }

  newAddress() {
    const path = `/link/?ticket=${++this.#issued}`;
    this.#tickets.add(path);
    return this.slack.url.replace('http', 'ws') + path;
  }

  /** By default it goes to the newest socket. */
  push(type, payload, socket = [...this.sockets].at(-1)) {
    const envelope = { frame: { type, envelope_id: `envelope-${this.envelopes.length}`, payload }, socket };
    this.envelopes.push(envelope);
    socket?.send(JSON.stringify(envelope.frame));
    return envelope;
  }

  disconnect(reason) {
    for (const socket of this.sockets) socket.send(JSON.stringify({ type: 'disconnect', reason }));
  }

  drop() {
    for (const socket of this.sockets) socket.terminate();
    this.sockets.clear();
  }

  #accept(socket) {
    this.sockets.add(socket);
    socket.on('close', () => this.sockets.delete(socket)).on('error', () => {});
    socket.on('message', (data) => {
      const envelope = this.envelopes.find(({ frame }) => frame.envelope_id === JSON.parse(data).envelope_id);
      if (envelope?.socket === socket) envelope.acked = true;
      else this.slack.refusals.push(`an acknowledgement of nothing on this socket: ${data}`);
    });
    socket.send(JSON.stringify({ type: 'hello', num_connections: this.sockets.size }));
    // Presses and slash commands are not sent again.
    for (const envelope of this.envelopes) {
      if (envelope.acked || envelope.frame.type !== 'events_api' || this.sockets.has(envelope.socket)) continue;
      envelope.socket = socket;
      socket.send(JSON.stringify({ ...envelope.frame, retry_attempt: 1, retry_reason: 'timeout' }));
    }
  }
}
