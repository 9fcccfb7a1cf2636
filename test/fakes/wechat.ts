// A strict iLink on loopback, and the people who write to its bot.
import { randomBytes } from 'node:crypto';
import { expect, onTestFinished } from 'vitest';
import { eventually, listen } from '../support/util.ts';
import { FileStore } from './wechat-files.ts';
import { FakeLogin } from './wechat-login.ts';
import { asSeen, checkBaseInfo, checkMessage, checkPostHeaders, need, Refusal } from './wechat-rules.ts';

export const [ANN, BOB] = ['o9ann@im.wechat', 'o9bob@im.wechat'];

const SENDS = 10;
const NO_WAITS = { sendGapSeconds: 0, captionWaitSeconds: 0 };
const DAY_MS = 24 * 3_600_000;
const unique = (prefix) => prefix + randomBytes(12).toString('hex');
/** Ids go out as bare numbers, too big for a double. */
const wired = (body) => JSON.stringify(body).replace(/("(?:message_id|msg_id|svr_id)":)"(\d+)"/g, '$1$2');

export class FakeWechat {
  url;
  token = unique('bot-token-');
  botId = 'ab12@im.bot';
  /** How long a quiet poll is held. */
  holdMs = 35_000;
  /** How far its clock is ahead of this machine's. */
  skewMs = 0;
  /** What reached a phone, as `{ id, to, markdown, text, file }`. */
  messages = [];
  /** Every well-formed call, as `{ method, body }`. */
  calls = [];
  /** The test fails at its end if any is left. */
  refusals = [];
  /** May answer a call in iLink's place, or return an HTTP status, `'hang'`, or `'lose'` to act and then hang up. */
  intercept = (_method, _body) => undefined;
  /** An idle session refuses every call until it is greeted again. */
  idle = false;
  /** A restricted bot's sends succeed with no id, and reach nobody. */
  restricted = false;
  polls = new Set();
  files = new FileStore();
  login = new FakeLogin(() => this.#bind());
  #inbound = [];
  #cursors = new Map([['', 0]]);
  #people = new Map();
  #clientIds = new Set();
  #tickets = new Map();
  #lastId = 7497484083968569736n;

  static async start() {
    const wechat = new FakeWechat();
    onTestFinished(() => expect(wechat.refusals, 'calls that WeChat refused').toEqual([]));
    wechat.url = await wechat.anotherHost();
    wechat.files.root = `${wechat.url}/c2c`;
    return wechat;
  }

  async anotherHost() {
    return (await listen((request, body, response) => this.#serve(request, body, response))).url;
  }

  /** Its section of the config, with Ann as the owner and no waiting between sends or for a caption. */
  get config() {
    return { token: this.token, botId: this.botId, apiRoot: this.url, allowFrom: [ANN], ...NO_WAITS };
  }

  get now() {
    return Date.now() + this.skewMs;
  }

  callsTo(method) {
    return this.calls.filter((call) => call.method === method).map(({ body }) => body);
  }

  /** Someone writes. `item` replaces the text's item, and `extra` adds raw fields. */
  say(text, { from = ANN, file, item, at = this.now, extra } = {}) {
    const context_token = unique('AARz');
    const tokens = [...(this.#people.get(from)?.tokens ?? []), context_token];
    this.#people.set(from, { tokens, wroteAt: at, sends: 0 });
    const attached = file && { type: 4, file_item: { media: this.files.put(file.data), file_name: file.name } };
    return this.deliver({
      message_id: String(++this.#lastId),
      from_user_id: from,
      to_user_id: this.botId,
      create_time_ms: at,
      message_type: 1,
      message_state: 2,
      context_token,
      item_list: [item ?? attached ?? { type: 1, text_item: { text } }],
      ...extra,
    });
  }

  /** Offers anything as a message, such as one that was delivered before. */
  deliver(message) {
    this.#inbound.push(message);
    for (const poll of this.polls) poll.answer();
    return message;
  }

  sees(text) {
    return eventually(`the bot to say ${text}`, () => this.messages.find((each) => each.text?.includes(text)));
  }

  /** As when the account is bound elsewhere. */
  revoke() {
    this.token = unique('bot-token-');
    for (const poll of this.polls) poll.answer({ errcode: -14, errmsg: 'session timeout' });
  }

  timeOut() {
    this.idle = true;
    for (const poll of this.polls) poll.answer({ ret: -14, errmsg: 'session timeout' });
  }

  drop() {
    for (const poll of this.polls) poll.cut();
  }

  #bind() {
    this.revoke();
    return { bot_token: this.token, ilink_bot_id: this.botId, ilink_user_id: ANN, baseurl: this.url };
  }

  #serve(request, raw, response) {
    const url = new URL(request.url, this.url);
    const reply = (body) => response.writeHead(200, { date: new Date(this.now).toUTCString() }).end(wired(body));
    try {
      if (url.pathname.startsWith('/c2c/')) return this.files.serve(request, url, raw, response);
      const [, method] = /^\/ilink\/bot\/(.+)/.exec(url.pathname) ?? [];
      const body = raw.length ? JSON.parse(raw) : {};
      const isLogin = method?.includes('qrcode');
      if (!isLogin) {
        checkPostHeaders(request.headers);
        checkBaseInfo(body);
      }
      this.calls.push({ method, body });
      if (!isLogin && request.headers.authorization !== `Bearer ${this.token}`) return reply({ errcode: -14 });
      if (method === 'msg/notifystart') this.idle = false;
      if (this.idle) return reply({ ret: -14 });
      const fault = this.intercept(method, body);
      if (fault === 'hang') return;
      if (typeof fault === 'number') return response.writeHead(fault).end();
      if (typeof fault === 'object') return reply(fault);
      if (method === 'getupdates') return this.#poll(body, response, reply);
      const answer = this.#answer(method, body, request, url.searchParams);
      return fault === 'lose' ? response.destroy() : reply(answer);
    } catch (error) {
      this.refusals.push(error instanceof Refusal ? error.message : error.stack);
      reply({ ret: error.ret ?? -3, errmsg: error.message });
    }
  }

  #answer(method, body, request, query) {
    if (method === 'get_bot_qrcode') return this.login.newCode(request, query, body);
    if (method === 'get_qrcode_status') return this.login.status(request, query);
    if (method === 'sendmessage') return this.#send(body.msg);
    if (method === 'getuploadurl') return this.files.announce(body);
    if (method === 'getconfig') {
      need(this.#people.get(body.ilink_user_id)?.tokens.includes(body.context_token), 'getconfig too early', -4);
      const ticket = unique('ticket');
      this.#tickets.set(ticket, body.ilink_user_id);
      return { ret: 0, typing_ticket: ticket };
    }
    if (method === 'sendtyping') {
      need(body.ilink_user_id && this.#tickets.get(body.typing_ticket) === body.ilink_user_id, 'typing with no ticket');
      need([1, 2].includes(body.status), 'a typing status other than 1 or 2');
    } else need(['msg/notifystart', 'msg/notifystop'].includes(method), `no such method: ${method}`);
    return {};
  }

  #poll({ get_updates_buf: cursor }, response, reply) {
    need(this.#cursors.has(cursor), 'a cursor that was never issued');
    const from = this.#cursors.get(cursor);
    const news = () => {
      const [msgs, next] = [this.#inbound.slice(from), unique('Cg')];
      this.#cursors.set(next, this.#inbound.length);
      return {
        longpolling_timeout_ms: this.holdMs,
        get_updates_buf: '',
        ...(msgs.length && { msgs, get_updates_buf: next }),
      };
    };
    const end = () => {
      clearTimeout(timer);
      return this.polls.delete(poll);
    };
    const poll = { answer: (body = news()) => end() && reply(body), cut: () => end() && response.destroy() };
    const timer = setTimeout(poll.answer, this.holdMs);
    response.on('close', end);
    this.polls.add(poll);
    if (from < this.#inbound.length) poll.answer();
  }

  #send(msg) {
    checkMessage(msg);
    need(!this.#clientIds.has(msg.client_id), 'a client_id was used again', -2);
    this.#clientIds.add(msg.client_id);
    const person = this.#people.get(msg.to_user_id);
    need(person, 'a send before any message', -2);
    need(person.tokens.includes(msg.context_token), "a send without one of this person's context tokens", -2);
    need(this.now - person.wroteAt < DAY_MS, 'a send after 24 hours', -2);
    need(++person.sends <= SENDS, 'one send too many', -2);
    if (this.restricted) return { ret: 0 };
    const [item] = msg.item_list;
    const markdown = item.text_item?.text;
    const content = item.type === 1 ? { markdown, text: asSeen(markdown) } : { file: this.files.opened(item) };
    const id = String(++this.#lastId);
    this.messages.push({ id, to: msg.to_user_id, ...content });
    return { message_id: id };
  }
}
