// A strict QQ bot API on loopback.
import { randomUUID } from 'node:crypto';
import { expect, onTestFinished } from 'vitest';
import { listen, replyJson } from '../support/util.ts';
import { checkPanel, checkText, Refusal, refuse } from './qq-rules.ts';
import { FakeQqSocket } from './qq-socket.ts';
import { FakeQqUploads } from './qq-uploads.ts';

export const [OWNER, OWNER_IN_GROUP, STRANGER, GROUP] = ['A11CE0', 'A11CE0INGROUP', 'B0B000', 'C0FFEE'];

export class FakeQq {
  appId = '102000001';
  secret = 'fake-app-secret-0123456789';
  url = '';
  /** Where its own answers say that the socket, the files and the upload store are. */
  namedRoot = '';
  socket;
  uploads = new FakeQqUploads();
  /** What was delivered: `{ chat, text, buttons, file, body }`. */
  messages = [];
  /** Every request, as `{ path, body }`. */
  calls = [];
  acks = [];
  panels = [];
  /** The test fails at its end if any is left: one that expects a refusal takes it out. */
  refusals = [];
  refuses = { markdown: false, keyboard: false, links: false };
  /** The chats that take active messages. */
  active = new Set([OWNER]);
  windowMs = { users: 3_600_000, groups: 300_000 };
  /** How far its clock is ahead of this machine's. */
  aheadMs = 0;
  /** Asked about each send. It may return `{ status, body }` to answer with, or `'lose'` to deliver with no answer. */
  intercept = (_body) => undefined;
  #token;
  #tickets = new Map();
  #presses = new Map();
  #files = new Map();
  #clock = 0;

  static async start() {
    const fake = new FakeQq();
    const { server, url } = await listen((request, bytes, response) => {
      response.setHeader('date', new Date(Date.now() + fake.aheadMs).toUTCString());
      try {
        fake.#serve(request, bytes, response);
      } catch (error) {
        fake.refusals.push(error instanceof Refusal ? error.message : `The fake threw: ${error.stack}`);
        replyJson(response, error.status ?? 400, { message: error.message, code: 11255, err_code: error.code });
      }
    });
    Object.assign(fake, { url, namedRoot: url });
    fake.socket = new FakeQqSocket(server, (token) => fake.#accepts(token), fake.refusals);
    onTestFinished(() => expect(fake.refusals, 'what QQ refused').toEqual([]));
    return fake;
  }

  get config() {
    return { appId: this.appId, secret: this.secret, apiRoot: this.url, allowFrom: [OWNER, OWNER_IN_GROUP] };
  }

  /** Returns the event, which `socket.dispatch` can deliver again. `more` is laid over its data. */
  say(content, { group, from = group ? OWNER_IN_GROUP : OWNER, t, ageMs, ...more } = {}) {
    const id = `ROBOT1.0_${randomUUID()}`;
    const where = group ? { group_openid: group, author: { member_openid: from } } : { author: { user_openid: from } };
    const timestamp = ageMs ? new Date(Date.now() + this.aheadMs - ageMs).toISOString() : this.#tick();
    const d = { id, content: group ? ` ${content}` : content, timestamp, message_type: 0, ...where, ...more };
    this.#issue(`msg_id:${id}`, group, from, ageMs);
    return this.#dispatch(t ?? (group ? 'GROUP_AT_MESSAGE_CREATE' : 'C2C_MESSAGE_CREATE'), d);
  }

  press({ chat, buttons }, label, from = chat === GROUP ? OWNER_IN_GROUP : OWNER) {
    const group = chat === GROUP ? chat : undefined;
    const where = group ? { group_openid: group, group_member_openid: from } : { user_openid: from };
    const resolved = { button_data: buttons.find((button) => label.test(button.label)).data };
    const d = { id: randomUUID(), type: 11, scene: group ? 'group' : 'c2c', ...where, data: { resolved } };
    this.#presses.set(d.id, Date.now());
    const event = this.#dispatch('INTERACTION_CREATE', d);
    this.#issue(`event_id:${event.id}`, group, from);
    return event;
  }

  /** An entry of `attachments`. Its address has no scheme. */
  attach({ name, data }, content_type = 'file') {
    const path = `/download/${randomUUID()}`;
    this.#files.set(path, data);
    return { content_type, filename: name, size: data.length, url: this.namedRoot.replace('http://', '') + path };
  }

  switchActive(chat, on) {
    this.active[on ? 'add' : 'delete'](chat);
    const [kind, d] = chat === GROUP ? ['GROUP', { group_openid: chat }] : ['C2C', { openid: chat }];
    this.#dispatch(`${kind}_MSG_${on ? 'RECEIVE' : 'REJECT'}`, d);
  }

  expireToken() {
    this.#token = undefined;
  }

  expireReplies() {
    for (const ticket of this.#tickets.values()) ticket.at = 0;
  }

  callsTo(ending) {
    return this.calls.filter(({ path }) => path.endsWith(ending));
  }

  #dispatch(t, d) {
    const event = { t, id: `${t}:${randomUUID()}`, d };
    this.socket.dispatch(event);
    return event;
  }

  /** Times are in whole seconds, and here no two are the same. */
  #tick() {
    this.#clock = Math.max(this.#clock + 1, Math.ceil((Date.now() + this.aheadMs) / 1000));
    return new Date(this.#clock * 1000).toISOString().replace('.000Z', '+00:00');
  }

  #issue(name, group, from, ageMs = 0) {
    const scope = group ? `groups/${group}` : `users/${from}`;
    this.#tickets.set(name, { scope, at: Date.now() - ageMs, used: new Map() });
  }

  #accepts(authorization) {
    return this.#token !== undefined && authorization === `QQBot ${this.#token}`;
  }

  #serve({ method, url: path, headers }, bytes, response) {
    const body = headers['content-type'] === 'application/json' ? JSON.parse(bytes) : undefined;
    const reply = (answer, status = 200) => replyJson(response, status, answer);
    const [, first, second, third, action] = path.split('/');
    this.calls.push({ path, body });
    if (first === 'download' || first === 'store') {
      if (headers.authorization) refuse(0, 'the token was sent to a file host');
      if (method === 'PUT') this.uploads.put(second, third, bytes);
      return response.end(this.#files.get(path));
    }
    if (path === '/app/getAppAccessToken') {
      if (body.appId !== this.appId || body.clientSecret !== this.secret) return reply({ code: 100016, message: 'no' });
      this.#token ??= randomUUID();
      return reply({ access_token: this.#token, expires_in: '7200' });
    }
    if (!this.#accepts(headers.authorization)) return reply({ message: 'token', code: 11244, err_code: 40011027 }, 401);
    if (path === '/gateway') return reply({ url: `${this.namedRoot.replace('http', 'ws')}/websocket` });
    if (method === 'PUT' && first === 'interactions') {
      if (!(Date.now() - this.#presses.get(second) < 3000)) refuse(630001, 'a second or late ack');
      this.#presses.delete(second);
      this.acks.push(body.code);
      return response.writeHead(204).end();
    }
    if (second?.startsWith('panels')) return reply(this.#panel(method, path, body));
    const scope = `${second}/${third}`;
    if (method !== 'POST' || second !== (third === GROUP ? 'groups' : 'users')) refuse(404, `${method} ${path}`, 404);
    if (action === 'upload_prepare') return reply(this.uploads.prepare(scope, body, this.namedRoot));
    if (action === 'upload_part_finish') return reply(this.uploads.finishPart(scope, body) ?? {});
    if (action === 'files') return reply(this.uploads.finish(scope, body));
    if (action !== 'messages' && action !== 'stream_messages') refuse(404, `${method} ${path}`, 404);
    const fault = this.intercept(body);
    if (fault?.status) return reply(fault.body, fault.status);
    const receipt = action === 'messages' ? this.#deliver(second, third, body) : this.#stream(second, third, body);
    return fault === 'lose' ? response.destroy() : reply(receipt);
  }

  #panel(method, path, body) {
    if (method === 'GET')
      return { records: this.panels.filter(({ scope }) => path.endsWith(`=${scope}`)), is_end: true };
    checkPanel(body.panel);
    const known = this.panels.find(({ panel_id }) => path.endsWith(`/${panel_id}`));
    if (method === 'PUT') return Object.assign(known ?? refuse(404, 'no such panel', 404), body) && {};
    if (!['c2c', 'group'].includes(body.scope) || body.target_type !== 'all') refuse(40030016, 'a bad scope');
    this.panels.push({ ...body, panel_id: randomUUID() });
    return { panel_id: this.panels.at(-1).panel_id };
  }

  /** A stream is one message, which uses one reply and has `open` and `frames` too. */
  #stream(kind, chat, { stream_msg_id, input_mode, input_state, index, content_raw: content, msg_id, msg_seq }) {
    if (kind !== 'users' || !msg_id || input_mode !== 'replace') refuse(40034029, 'not a stream that QQ takes');
    const body = { msg_type: 2, markdown: { content }, msg_id, msg_seq };
    if (!stream_msg_id) {
      if (index !== 0) refuse(40007, 'a stream begins at 0');
      const receipt = this.#deliver(kind, chat, body);
      Object.assign(this.messages.at(-1), { stream: receipt.id, index, frames: 1, open: input_state === 1 });
      return receipt;
    }
    const message = this.messages.find(({ stream }) => stream === stream_msg_id);
    if (!message?.open) refuse(40007, 'the stream is finished');
    if (index <= message.index || msg_seq !== message.body.msg_seq) refuse(40007, 'a reused index, or another msg_seq');
    if (!content.startsWith(message.body.markdown.content)) refuse(40007, 'the text that was sent has changed');
    if (Date.now() - message.at < 450) refuse(50002, 'frames come too fast');
    const state = { body, index, frames: message.frames + 1, open: input_state === 1, at: Date.now() };
    Object.assign(message, checkText(body, this.refuses), state);
    return { id: stream_msg_id };
  }

  #deliver(kind, chat, body) {
    const scope = `${kind}/${chat}`;
    const by = ['msg_id', 'event_id'].find((field) => body[field]);
    const ticket = by && this.#tickets.get(`${by}:${body[by]}`);
    const { msg_seq = 1 } = body;
    const words = body.markdown?.content ?? body.content ?? 'a file';
    if (by) {
      if (ticket?.scope !== scope) refuse(40034024, 'a foreign id');
      // Asking again about a send whose answer was lost is no fault. Giving its number to other words is.
      if (ticket.used.get(msg_seq) === words) return { code: 40054005, message: 'a repeated msg_seq' };
      if (ticket.used.has(msg_seq)) refuse(40054005, 'a repeated msg_seq');
      if (Date.now() - ticket.at > this.windowMs[kind]) refuse(40034005, 'an expired id');
      if (ticket.used.size >= (kind === 'groups' ? 5 : 4)) refuse(40034128, 'too many replies');
    } else {
      if (!this.active.has(chat)) refuse(40034105, 'active messages are off');
      const recent = this.messages.filter((each) => each.chat === chat && !each.by && each.at > Date.now() - 60_000);
      if (recent.length >= 20) refuse(40034100, 'over the active rate', 429);
    }
    if (body.msg_type === 6) {
      if (kind !== 'users' || !(body.input_notify?.input_second <= 60))
        refuse(50059, 'not a typing mark that QQ takes');
      ticket?.used.set(msg_seq, 'typing');
      return {};
    }
    const shown =
      body.msg_type === 7 ? { file: this.uploads.file(scope, body.media.file_info) } : checkText(body, this.refuses);
    ticket?.used.set(msg_seq, words);
    const ref_idx = `REFIDX_${this.messages.length}==`;
    this.messages.push({ chat, ...shown, body, by, ref_idx, at: Date.now() });
    return { id: randomUUID(), timestamp: this.#tick(), ext_info: { ref_idx } };
  }
}
