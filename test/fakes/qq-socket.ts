// QQ's event socket: sessions that outlive a connection, and replay what it missed.
import { randomUUID } from 'node:crypto';
import { onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';

const [MESSAGES, PRESSES] = [1 << 25, 1 << 26];

export class FakeQqSocket {
  /** Every frame that a client sent. */
  frames = [];
  heartbeatMs = 40_000;
  acksHeartbeats = true;
  session;
  #server;
  #ready = new Set();

  constructor(server, accepts, refusals) {
    this.#server = new WebSocketServer({ server, path: '/websocket' });
    this.#server.on('connection', (client) => {
      const refuse = (code, why) => {
        refusals.push(why);
        client.close(code);
      };
      client.on('close', () => this.#ready.delete(client));
      client.on('error', () => client.terminate());
      client.on('message', (bytes) => {
        const { op, d } = JSON.parse(bytes);
        this.frames.push({ op, d });
        if (op === 1) return this.acksHeartbeats && client.send('{"op":11}');
        if (op !== 2 && op !== 6) return refuse(4001, `unknown op ${op}`);
        if (!accepts(d.token)) return client.close(4004);
        return op === 2 ? this.#identify(client, d, refuse) : this.#resume(client, d, refuse);
      });
      client.send(JSON.stringify({ op: 10, d: { heartbeat_interval: this.heartbeatMs } }));
    });
    onTestFinished(() => this.drop());
  }

  get connections() {
    return this.#ready.size;
  }

  /** The identifies (2) and resumes (6) so far. */
  get starts() {
    return this.frames.map(({ op }) => op).filter((op) => op !== 1);
  }

  #identify(client, { intents, shard }, refuse) {
    if (intents & ~(MESSAGES | PRESSES)) return refuse(4014, 'an intent that was not granted');
    if (String(shard) !== '0,1') return refuse(4010, 'a bad shard');
    this.session = { id: randomUUID(), intents, events: [] };
    this.#ready.add(client);
    this.dispatch({ t: 'READY', d: { session_id: this.session.id, user: { id: '1', username: 'bot', bot: true } } });
  }

  #resume(client, { session_id, seq }, refuse) {
    if (session_id !== this.session?.id) return client.close(4006);
    if (!(seq <= this.session.events.length)) return refuse(4007, 'a sequence number from the future');
    for (const frame of this.session.events.slice(seq)) client.send(frame);
    this.#ready.add(client);
    this.dispatch({ t: 'RESUMED', d: '' });
  }

  dispatch(event) {
    const { intents, events } = this.session;
    if (!(intents & (event.t === 'INTERACTION_CREATE' ? PRESSES : MESSAGES))) return;
    events.push(JSON.stringify({ op: 0, s: events.length + 1, ...event }));
    this.raw(events.at(-1));
  }

  raw(frame) {
    for (const client of this.#ready) client.send(frame);
  }

  /** With a close code, or else as a network would. */
  drop(code) {
    this.#ready.clear();
    for (const client of this.#server.clients) code ? client.close(code) : client.terminate();
  }
}
