// DingTalk's Stream gateway: tickets, sockets, pushes and their acknowledgements.
import { randomUUID } from 'node:crypto';
import { onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';
import { parsed } from './dingtalk-rules.ts';

export class FakeStream {
  /** The connections that get pushes. */
  links = new Set();
  opened = 0;
  /** The data of each acknowledgement, by the push's id. */
  acks = new Map();
  #tickets = new Map();
  #pushed = new Set();
  #turn = 0;

  constructor(server, now, refuse) {
    this.now = now;
    const sockets = new WebSocketServer({ noServer: true, autoPong: false });
    server.on('upgrade', (request, socket, head) => {
      const key = new URL(request.url, 'http://fake').searchParams.get('ticket');
      const ticket = this.#tickets.get(key);
      this.#tickets.delete(key);
      if (!ticket || now() > ticket.until) {
        refuse('ticket');
        return socket.end('HTTP/1.1 401 Unauthorized\r\nContent-Length: 0\r\n\r\n');
      }
      sockets.handleUpgrade(request, socket, head, (link) => this.#accept(link, ticket.topics, refuse));
    });
    onTestFinished(() => {
      for (const link of sockets.clients) link.terminate();
    });
  }

  #accept(link, topics, refuse) {
    this.opened++;
    this.links.add(Object.assign(link, { topics, pings: 0 }));
    link.on('error', () => link.terminate());
    link.on('close', () => this.links.delete(link));
    link.on('ping', () => this.links.has(link) && link.pong('', false, () => link.pings++));
    link.on('message', (bytes) => {
      const { code, headers, data } = parsed(String(bytes)) ?? {};
      if (code === 200 && this.#pushed.has(headers?.messageId) && parsed(data)) this.acks.set(headers.messageId, data);
      else refuse('acknowledgement');
    });
  }

  ticket(subscriptions) {
    const ticket = randomUUID();
    const topics = subscriptions.filter(({ type }) => type === 'CALLBACK').map(({ topic }) => topic);
    this.#tickets.set(ticket, { topics, until: this.now() + 90_000 });
    return ticket;
  }

  /** Goes to one of the connections that want it, and is lost if there is none. Returns its id. */
  push(topic, data, type = 'CALLBACK') {
    const messageId = randomUUID();
    const headers = { topic, messageId, contentType: 'application/json', time: String(this.now()) };
    const links = [...this.links].filter(({ topics }) => type === 'SYSTEM' || topics.includes(topic));
    if (topic !== 'disconnect') this.#pushed.add(messageId);
    links[this.#turn++ % links.length]?.send(
      JSON.stringify({ specVersion: '1.0', type, headers, data: JSON.stringify(data) }),
    );
    return messageId;
  }

  /** The sockets stay open, but nothing more comes down them. */
  fallSilent() {
    this.links.clear();
  }

  disconnect() {
    this.push('disconnect', { reason: 'connection is expired' }, 'SYSTEM');
    this.fallSilent();
  }

  drop() {
    for (const link of this.links) link.terminate();
    this.links.clear();
  }
}
