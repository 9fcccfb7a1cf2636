// Feishu's long connection. Its protobuf is written apart from the channel's, and checked against the vendor's SDK.
import { onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';

const SERVICE = 7n;
const ACK_WITHIN_MS = 3000;

const varint = (n) => (n < 128n ? [Number(n)] : [Number(n % 128n) + 128, ...varint(n / 128n)]);
const numberField = (id, n) => Buffer.from([id << 3, ...varint(n)]);
const bytesField = (id, data) =>
  Buffer.concat([Buffer.from([(id << 3) | 2, ...varint(BigInt(Buffer.byteLength(data)))]), Buffer.from(data)]);

export function encodeFrame(sequence, method, headers, payload) {
  const pair = ([key, value]) => bytesField(5, Buffer.concat([bytesField(1, key), bytesField(2, String(value))]));
  const numbers = [sequence, 2n ** 63n + sequence, SERVICE, method].map((n, index) => numberField(index + 1, n));
  return Buffer.concat([...numbers, ...Object.entries(headers).map(pair), bytesField(8, payload)]);
}

function decode(data) {
  const fields = {};
  let at = 0;
  const next = () => {
    const byte = BigInt(data[at++]);
    return byte < 128n ? byte : byte - 128n + 128n * next();
  };
  while (at < data.length) {
    const tag = Number(next());
    const value = next();
    if (tag & 2) at += Number(value);
    fields[tag >> 3] = [...(fields[tag >> 3] ?? []), tag & 2 ? data.subarray(at - Number(value), at) : value];
  }
  return fields;
}

export class FeishuSocket {
  clients = new Set();
  pingSeconds = 90;
  /** Links that stay open and carry nothing, as after a laptop's sleep. */
  dead = new Set();
  opened = 0;
  pings = 0;
  #tickets = new Set();
  #deliveries = [];
  #sequence = 0n;

  constructor(server, refuse) {
    this.refuse = refuse;
    const verifyClient = ({ req }) => this.#tickets.delete(new URL(req.url, 'ws://fake').searchParams.get('ticket'));
    new WebSocketServer({ server, verifyClient }).on('connection', (client) => this.#welcome(client));
    onTestFinished(() => this.drop());
  }

  get settings() {
    return { PingInterval: this.pingSeconds, ReconnectCount: -1, ReconnectInterval: 120, ReconnectNonce: 30 };
  }

  /** An address that is good for one connection. */
  endpoint(host) {
    const ticket = String(++this.#sequence);
    this.#tickets.add(ticket);
    return { URL: `ws://${host}/ws?ticket=${ticket}&device_id=1&service_id=${SERVICE}`, ClientConfig: this.settings };
  }

  /** The result gains `ack`, and `result` if there is one. Until then, each new connection is offered it again. */
  push(event, { pieces = 1, once = false } = {}) {
    const delivery = { id: `frame-${++this.#sequence}`, event, pieces, once };
    this.#deliveries.push(delivery);
    const client = [...this.clients].at(-1);
    if (client) this.#offer(delivery, client);
    return delivery;
  }

  sendRaw(data) {
    for (const client of this.clients) client.send(data);
  }

  drop() {
    for (const client of this.clients) client.terminate();
    this.clients.clear();
  }

  #offer(delivery, client) {
    if (this.dead.has(client)) return;
    const { id, event, pieces } = delivery;
    const payload = Buffer.from(JSON.stringify(event));
    const size = Math.ceil(payload.length / pieces);
    delivery.offeredAt = Date.now();
    for (let seq = pieces - 1; seq >= 0; seq--) {
      const headers = { type: 'event', message_id: id, sum: pieces, seq, trace_id: 'trace' };
      client.send(encodeFrame(++this.#sequence, 1n, headers, payload.subarray(seq * size, (seq + 1) * size)));
    }
  }

  #welcome(client) {
    this.opened++;
    this.clients.add(client);
    client.on('close', () => this.clients.delete(client));
    client.on('error', () => {});
    client.on('message', (data, binary) => (binary ? this.#take(client, decode(data)) : this.refuse('a text frame')));
    for (const each of this.#deliveries) if (each.ack !== 200 && !each.once) this.#offer(each, client);
  }

  #take(client, { 1: sequence, 2: log, 3: service, 4: method, 5: pairs = [], 8: payload }) {
    if (this.dead.has(client)) return;
    if (!sequence || !log || !method || service?.[0] !== SERVICE) return this.refuse('a frame lacks a required field');
    const headers = Object.fromEntries(pairs.map(decode).map((pair) => [String(pair[1]), String(pair[2])]));
    if (method[0] === 0n && headers.type === 'ping') {
      this.pings++;
      return client.send(encodeFrame(0n, 0n, { type: 'pong' }, JSON.stringify(this.settings)));
    }
    const delivery = this.#deliveries.find(({ id }) => id === headers.message_id);
    // The vendor's SDK rounds a 64-bit id, so the real service cannot insist on its last digits.
    if (!delivery || Number(log[0]) !== 2 ** 63 || !headers.biz_rt) return this.refuse('an ack of no frame');
    if (Date.now() - delivery.offeredAt > ACK_WITHIN_MS) return;
    const { code, data } = JSON.parse(payload);
    Object.assign(delivery, { ack: code, result: data && JSON.parse(Buffer.from(data, 'base64')) });
    delivery.onAck?.();
  }
}
