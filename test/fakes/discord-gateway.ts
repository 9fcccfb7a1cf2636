// Discord's gateway: sessions that outlive their sockets, and replay on a resume.
import { onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';

const MESSAGE_CONTENT = 32_768;

export class FakeGateway {
  heartbeatMs = 41_250;
  grantsMessageContent = false;
  /** Answers nothing, like the far end of a dead link. */
  mute = false;
  identifies = [];
  resumes = 0;
  heartbeats = 0;
  sockets = new Set();
  #sessions = new Map();

  constructor(server, discord) {
    this.discord = discord;
    new WebSocketServer({ server }).on('connection', (socket, request) => this.#accept(socket, request));
    onTestFinished(() => this.drop());
  }

  /** How many sockets have a session. */
  get ready() {
    return [...this.sockets].filter(({ session }) => session).length;
  }

  /** `payloadFor` is told whether the session may read every message. */
  dispatch(name, payloadFor) {
    for (const session of this.#sessions.values()) {
      this.#dispatch(session, name, payloadFor(Boolean(session.intents & MESSAGE_CONTENT)));
    }
  }

  raw(frame) {
    for (const socket of this.sockets) socket.send(frame);
  }

  /** With a close code, or else as a network would. */
  drop(code) {
    for (const socket of this.sockets) code ? socket.close(code) : socket.terminate();
    this.sockets.clear();
  }

  /** As time does: nothing can be resumed any more. */
  expireSessions() {
    this.#sessions.clear();
  }

  #accept(socket, request) {
    this.sockets.add(socket);
    socket.on('close', () => this.sockets.delete(socket)).on('error', () => {});
    socket.on('message', (data) => this.mute || this.#take(socket, JSON.parse(data)));
    if (!request.url.endsWith('?v=10&encoding=json')) return this.#refuse(socket, 4012);
    socket.send(JSON.stringify({ op: 10, d: { heartbeat_interval: this.heartbeatMs } }));
  }

  #take(socket, { op, d }) {
    if (op === 1) {
      this.heartbeats++;
      return socket.send('{"op":11}');
    }
    if (op !== 2 && op !== 6) return this.#refuse(socket, socket.session ? 4001 : 4003);
    if (socket.session) return this.#refuse(socket, 4005);
    if (op === 2) this.identifies.push(d);
    if (d.token !== this.discord.token) return socket.close(4004);
    return op === 2 ? this.#identify(socket, d) : this.#resume(socket, d);
  }

  #identify(socket, { intents }) {
    if (intents & MESSAGE_CONTENT && !this.grantsMessageContent) return socket.close(4014);
    const { bot, socketUrl } = this.discord;
    const id = `session-${this.identifies.length}`;
    socket.session = { intents, socket, frames: [] };
    this.#sessions.set(id, socket.session);
    const ready = { v: 10, user: bot, session_id: id, resume_gateway_url: socketUrl, application: { id: bot.id } };
    this.#dispatch(socket.session, 'READY', ready);
  }

  #resume(socket, { session_id, seq }) {
    const session = this.#sessions.get(session_id);
    if (!session) return socket.send('{"op":9,"d":false}');
    if (seq > session.frames.length) return this.#refuse(socket, 4007);
    this.resumes++;
    socket.session = Object.assign(session, { socket });
    for (const frame of session.frames.slice(seq)) if (!/"t":"(READY|RESUMED)"/.test(frame)) socket.send(frame);
    this.#dispatch(session, 'RESUMED', null);
  }

  #dispatch({ frames, socket }, name, payload) {
    frames.push(JSON.stringify({ op: 0, t: name, s: frames.length + 1, d: payload }));
    if (this.sockets.has(socket) && !this.mute) socket.send(frames.at(-1));
  }

  #refuse(socket, code) {
    this.discord.refusals.push(`close ${code}`);
    socket.close(code);
  }
}
