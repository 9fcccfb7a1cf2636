// A strict WeCom AI bot service on loopback. A refusal that the test has not taken fails the test.
import { createHash, randomUUID } from 'node:crypto';
import { expect, onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';
import { listen } from '../support/util.ts';
import { checkCard, checkContent, encrypted, need, Refused, seen } from './wecom-rules.ts';

const MB = 1024 * 1024;
const MAX_BYTES = { image: 10 * MB, video: 10 * MB, voice: 2 * MB, file: 20 * MB };

export class FakeWecom {
  botId = 'aib-test';
  secret = 'wecom-secret-0123456789';
  /** What the chats show, in order: `{ chat, text, content, open, card, views, file }`. */
  messages = [];
  /** Every frame that came up. */
  frames = [];
  /** While set, the link stays open and nothing is answered. */
  silent = false;
  /** The subscribed connection. */
  socket;
  #refusals = [];
  #planned = [];
  #callbacks = new Map();
  #wrote = new Set();
  #accepted = [];
  #uploads = new Map();
  #media = new Map();
  #files = new Map();

  static async start() {
    const fake = new FakeWecom();
    const { server, url } = await listen((request, _body, response) => {
      const file = fake.#files.get(request.url);
      if (file) response.writeHead(200, file.headers).end(file.body);
      else response.writeHead(403).end();
    });
    fake.url = url;
    const sockets = new WebSocketServer({ server });
    sockets.on('connection', (socket) => {
      socket.on('message', (data) => fake.#answer(socket, JSON.parse(String(data))));
      socket.on('error', () => {});
      socket.on('close', () => {
        if (fake.socket === socket) fake.socket = undefined;
      });
    });
    onTestFinished(() => {
      for (const socket of sockets.clients) socket.terminate();
      expect(fake.#refusals).toEqual([]);
    });
    return fake;
  }

  /** The codes of the refusals so far, which then no longer fail the test. */
  takeRefusals() {
    return this.#refusals.splice(0).map(({ code }) => code);
  }

  /** Answers the next frame that `matches` with this code. */
  failNext(code, matches = () => true) {
    this.#planned.push({ code, matches });
  }

  drop() {
    this.socket.terminate();
    this.socket = undefined;
  }

  /** Puts a file up for download, and returns what a message says of it. */
  serve(body, aeskey, headers = {}) {
    const path = `/media/${randomUUID()}`;
    this.#files.set(path, { body, headers });
    return { url: this.url + path, aeskey };
  }

  attach({ name, data }) {
    const { body, aeskey } = encrypted(data);
    return this.serve(body, aeskey, { 'content-disposition': `attachment; filename="${encodeURIComponent(name)}"` });
  }

  /** Returns the body, which `deliver` takes to send it again. */
  say(text, { from = 'owner', group, file, ...rest } = {}) {
    const content = file ? { msgtype: 'file', file: this.attach(file) } : { msgtype: 'text', text: { content: text } };
    this.#wrote.add(group ?? from);
    return this.deliver({ ...this.#envelope(from, group), ...(rest.msgtype ? {} : content), ...rest });
  }

  press({ chat, card }, label, { from = 'owner' } = {}) {
    const { key } = card.button_list.find(({ text }) => label.test(text));
    const pressed = { card_type: card.card_type, event_key: key, task_id: card.task_id };
    return this.deliver({
      ...this.#envelope(from, chat.startsWith('wr') ? chat : undefined),
      msgtype: 'event',
      event: { eventtype: 'template_card_event', template_card_event: pressed },
    });
  }

  deliver(body) {
    const id = randomUUID();
    const cmd = body.event ? 'aibot_event_callback' : 'aibot_msg_callback';
    this.#callbacks.set(id, { body, chat: body.chatid ?? body.from?.userid, at: Date.now() });
    this.socket.send(JSON.stringify({ cmd, headers: { req_id: id }, body }));
    return body;
  }

  #envelope(userid, chatid) {
    const chattype = chatid ? 'group' : 'single';
    const create_time = Math.floor(Date.now() / 1000);
    return { msgid: randomUUID(), aibotid: this.botId, chattype, chatid, from: { userid }, create_time };
  }

  #answer(socket, frame) {
    this.frames.push(frame);
    if (this.silent) return;
    const reply = (rest) => socket.send(JSON.stringify({ headers: frame.headers, ...rest }));
    const planned = this.#planned.findIndex(({ matches }) => matches(frame));
    if (planned >= 0) return reply({ errcode: this.#planned.splice(planned, 1)[0].code, errmsg: 'planned' });
    try {
      reply({ errcode: 0, errmsg: 'ok', body: this.#act(socket, frame) });
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      this.#refusals.push({ code: error.code, why: error.message });
      reply({ errcode: error.code, errmsg: error.message });
    }
  }

  #act(socket, { cmd, headers, body }) {
    need(headers?.req_id, 40058, 'missing req_id');
    if (cmd === 'aibot_subscribe') return this.#subscribe(socket, body);
    need(socket === this.socket, 846609, 'not subscribed');
    const callback = this.#callbacks.get(headers.req_id);
    switch (cmd) {
      case 'ping':
        return undefined;
      case 'aibot_send_msg':
        need(this.#wrote.has(body.chatid) || !body.chatid?.startsWith('wr'), 93006, 'invalid chatid');
        need(this.#wrote.has(body.chatid), 846607, 'frequency limit');
        need(body.msgtype !== 'stream', 40008, 'a stream cannot be pushed');
        return this.#show(body.chatid, body);
      case 'aibot_respond_msg':
        need(callback && !callback.body.event, 846605, 'invalid req_id');
        return this.#show(callback.chat, body, callback);
      case 'aibot_respond_update_msg':
        return this.#update(callback, body);
      default:
        return this.#upload(cmd, body);
    }
  }

  #subscribe(socket, body) {
    need(body?.bot_id === this.botId && body.secret === this.secret, 853000, 'invalid bot_id or secret');
    if (this.socket) {
      this.deliver({ msgid: randomUUID(), msgtype: 'event', event: { eventtype: 'disconnected_event' } });
      this.socket.close();
    }
    this.socket = socket;
  }

  #show(chat, body, callback) {
    const within = (ms) => this.#accepted.filter((each) => each.chat === chat && each.at > Date.now() - ms).length;
    need(within(60_000) < 30 && within(3_600_000) < 1000, 846607, 'frequency limit');
    const { msgtype, [msgtype]: value } = body;
    if (msgtype === 'stream') this.#stream(chat, value, callback);
    else if (msgtype === 'markdown') {
      checkContent(value.content);
      this.messages.push({ chat, content: value.content, text: seen(value.content) });
    } else if (msgtype === 'template_card') {
      checkCard(value);
      need(!this.messages.some(({ card }) => card?.task_id === value.task_id), 42014, 'task_id was used before');
      this.messages.push({ chat, card: value, views: {} });
    } else {
      need(msgtype in MAX_BYTES, 40008, 'invalid msgtype');
      need(this.#media.get(value.media_id)?.type === msgtype, 40007, 'invalid media_id');
      this.messages.push({ chat, file: this.#media.get(value.media_id) });
    }
    this.#accepted.push({ chat, at: Date.now() });
  }

  #stream(chat, { id, content, finish }, callback) {
    checkContent(content);
    need(id, 40058, 'missing stream id');
    need(Date.now() - callback.at < 360_000, 846608, 'stream expired');
    const known = this.messages.find(({ stream }) => stream === id);
    need(!known || known.open, 846608, 'stream is finished');
    const message = Object.assign(known ?? {}, { chat, stream: id, content, text: seen(content), open: !finish });
    if (!known) this.messages.push(message);
  }

  #update(callback, { response_type, template_card: card, userids }) {
    const pressed = callback?.body.event?.template_card_event;
    need(pressed && Date.now() - callback.at <= 5000, 846605, 'not a press of the last five seconds');
    need(response_type === 'update_template_card', 40058, 'invalid response_type');
    checkCard(card);
    need(card.task_id === pressed.task_id, 42014, 'another task_id');
    const message = this.messages.find((each) => each.card?.task_id === card.task_id);
    if (userids) for (const id of userids) message.views[id] = card;
    else Object.assign(message, { card, views: {} });
  }

  #upload(cmd, body) {
    if (cmd === 'aibot_upload_media_init') {
      need(body.filename && body.total_size > 0 && body.total_size <= MAX_BYTES[body.type], 40006, 'invalid size');
      need(body.total_chunks >= 1 && body.total_chunks <= 100, 40058, 'invalid total_chunks');
      const upload_id = randomUUID();
      this.#uploads.set(upload_id, { ...body, chunks: [] });
      return { upload_id };
    }
    const upload = this.#uploads.get(body?.upload_id);
    need(upload, 40058, 'unknown command or upload');
    if (cmd === 'aibot_upload_media_chunk') {
      const chunk = Buffer.from(body.base64_data, 'base64');
      need(chunk.length <= MB / 2 && body.chunk_index < upload.total_chunks, 40058, 'invalid chunk');
      upload.chunks[body.chunk_index] = chunk;
      return undefined;
    }
    need(cmd === 'aibot_upload_media_finish', 40058, 'unknown command');
    const data = Buffer.concat(upload.chunks.filter(Boolean));
    const md5 = createHash('md5').update(data).digest('hex');
    need(data.length === upload.total_size && md5 === upload.md5, 40058, 'wrong size or md5');
    const media_id = randomUUID();
    this.#media.set(media_id, { type: upload.type, name: upload.filename, data });
    return { media_id };
  }
}
