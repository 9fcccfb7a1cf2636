// A strict Feishu Open Platform. A refusal that the test did not ask for, or take from `refusals`, fails the test.
import { expect, onTestFinished } from 'vitest';
import { eventually, listen, replyJson } from '../support/util.ts';
import { CardKit } from './feishu-cardkit.ts';
import { Refused, readCard } from './feishu-cards.ts';
import { FeishuSocket } from './feishu-socket.ts';

export const [OWNER, BOT, GROUP] = ['ou_owner', 'ou_bot', 'oc_group'];
const MB = 1024 * 1024;

export class FakeFeishu {
  appId = 'cli_0123456789abcdef';
  secret = 'fake-app-secret-0123456789';
  names = { [OWNER]: 'Olive', ou_mia: 'Mia' };
  /** What the bot has sent and not recalled. */
  messages = [];
  recalled = [];
  calls = [];
  refusals = [];
  tokens = new Set();
  /** The bot's reactions, by their id. */
  reactions = new Map();
  commands = [];
  #cardKit = new CardKit();
  #all = new Map();
  #files = new Map();
  #failures = [];
  #count = 0;
  #time = 0;

  static async start() {
    const feishu = new FakeFeishu();
    const { server, url } = await listen((...exchange) => feishu.#serve(...exchange));
    onTestFinished(() => expect(feishu.refusals).toEqual([]));
    return Object.assign(feishu, { url, socket: new FeishuSocket(server, (why) => feishu.refusals.push(why)) });
  }

  get config() {
    return { appId: this.appId, secret: this.secret, apiRoot: this.url, allowFrom: [OWNER] };
  }

  /** The next call that matches gets this code. */
  failNext(call, code, { status = 400, headers } = {}) {
    this.#failures.push({ call, code, status, headers });
  }

  /** A person writes. `thread` and `replyTo` are messages; `topic` opens a thread; `type` and `content` are raw; `forwards` are raw items. */
  say(text, options = {}) {
    const { from = OWNER, chat, mention, file, replyTo, thread, topic, time = this.#now(), pieces } = options;
    const id = `om_${++this.#count}`;
    const type = options.type ?? (file ? 'file' : 'text');
    const words = file
      ? { file_key: this.store(file.data), file_name: file.name }
      : { text: `${mention ? '@_user_1 ' : ''}${text}` };
    const content = JSON.stringify(options.content ?? words);
    const mentions = [
      ...(mention ? [{ key: '@_user_1', id: { open_id: BOT }, name: 'Nod' }] : []),
      ...(options.mentions ?? []),
    ];
    const parent = (thread ?? replyTo)?.id;
    const message = {
      ...{ message_id: id, chat_id: chat ?? `oc_with_${from}`, chat_type: chat ? 'group' : 'p2p' },
      ...{ create_time: String(time), message_type: type, content, root_id: parent, parent_id: parent },
      ...{
        thread_id: thread || topic ? `omt_${parent ?? id}` : undefined,
        mentions: mentions.length ? mentions : undefined,
      },
    };
    const said = {
      id,
      chat: chat ?? from,
      type,
      content,
      forwards: options.forwards,
      event: { sender: { sender_id: { open_id: from }, sender_type: options.senderType ?? 'user' }, message },
    };
    this.#all.set(id, said);
    return Object.assign(said, { delivery: this.redeliver(said, { pieces }) });
  }

  redeliver({ event }, how) {
    return this.socket.push(this.#envelope('im.message.receive_v1', event), how);
  }

  /** The person takes a message back. */
  takeBack({ id, event }) {
    return this.socket.push(
      this.#envelope('im.message.recalled_v1', { message_id: id, chat_id: event.message.chat_id }),
    );
  }

  /** Presses a button that the card has, or once had. A card in the ack replaces it. */
  press(card, label, { from = OWNER } = {}) {
    const { value } = card.everyButton.find((button) => button.label.match(label));
    const context = { open_message_id: card.id, open_chat_id: card.chat.replace(/^ou_/, 'oc_with_ou_') };
    const event = { operator: { open_id: from }, token: 'c-1', action: { tag: 'button', value }, context };
    const delivery = this.socket.push(this.#envelope('card.action.trigger', event), { once: true });
    delivery.onAck = () => delivery.result?.card && Object.assign(card, readCard(delivery.result.card.data));
    return delivery;
  }

  /** Returns the file's key. */
  store(data) {
    const key = `key_${++this.#count}`;
    this.#files.set(key, data);
    return key;
  }

  recall(message) {
    this.recalled.push(message);
    this.messages = this.messages.filter((each) => each !== message);
  }

  sees(text) {
    return eventually(`the bot to say ${text}`, () => this.messages.find((each) => each.text?.includes(text)));
  }

  #now() {
    this.#time = Math.max(Date.now(), this.#time + 1);
    return this.#time;
  }

  #envelope(type, event) {
    return { schema: '2.0', header: { event_id: `e${++this.#count}`, event_type: type, app_id: this.appId }, event };
  }

  async #serve(request, body, response) {
    const url = new URL(request.url, this.url);
    const call = `${request.method} ${url.pathname.replace('/open-apis', '')}`;
    this.calls.push(call);
    const planned = this.#failures.findIndex((each) => call.match(each.call));
    const [failure] = planned < 0 ? [] : this.#failures.splice(planned, 1);
    if (failure) return replyJson(response, failure.status, { code: failure.code, msg: 'as planned' }, failure.headers);
    try {
      const { headers } = request;
      const form = /^multipart/.test(headers['content-type']) && (await new Response(body, { headers }).formData());
      const answer = await this.#answer(
        call,
        url.searchParams,
        headers,
        form || JSON.parse(String(body) || '{}'),
        body.length,
      );
      if (Buffer.isBuffer(answer)) response.end(answer);
      else replyJson(response, 200, { code: 0, msg: 'ok', ...answer });
    } catch (error) {
      this.refusals.push(error.code ?? error);
      replyJson(response, error.status ?? 400, { code: error.code ?? 9499, msg: error.message });
    }
  }

  #answer(call, query, headers, body, bytes) {
    if (call === 'POST /callback/ws/endpoint') {
      if (body.AppID !== this.appId || body.AppSecret !== this.secret) throw new Refused(514, 'auth failed', 200);
      return { data: this.socket.endpoint(headers.host) };
    }
    if (call === 'POST /auth/v3/tenant_access_token/internal') {
      if (body.app_id !== this.appId || body.app_secret !== this.secret)
        throw new Refused(10014, 'app secret invalid', 200);
      this.tokens.add(`t-${++this.#count}`);
      return { tenant_access_token: `t-${this.#count}`, expire: 7200 };
    }
    if (!this.tokens.has(headers.authorization?.replace('Bearer ', '')))
      throw new Refused(99991663, 'Invalid access token');
    const [, id, key] = /(?:messages|users)\/([^/]+)(?:\/resources\/(.+))?/.exec(call) ?? [];
    const [, card, element] = /cards\/([^/]+)(?:\/elements\/([^/]+))?/.exec(call) ?? [];
    const reaction = call.split('/').at(-1);
    const routes = {
      'POST /cardkit/v1/cards': () => this.#cardKit.create(body),
      [`PUT /cardkit/v1/cards/${card}/elements/${element}/content`]: () => this.#cardKit.write(card, element, body),
      [`PATCH /cardkit/v1/cards/${card}/settings`]: () => this.#cardKit.configure(card, body),
      'GET /application/v7/app_slash_commands': () => ({ data: { items: this.commands } }),
      'POST /application/v7/app_slash_commands': () => this.#addCommand(body),
      [`POST /im/v1/messages/${id}/reactions`]: () => {
        if (!this.#all.has(id) || body.reaction_type?.emoji_type !== 'Typing')
          throw new Refused(231001, 'bad reaction');
        this.reactions.set(`r_${++this.#count}`, id);
        return { data: { reaction_id: `r_${this.#count}` } };
      },
      [`DELETE /im/v1/messages/${id}/reactions/${reaction}`]: () => {
        if (this.reactions.get(reaction) !== id) throw new Refused(231011, 'no such reaction');
        this.reactions.delete(reaction);
      },
      'GET /bot/v3/info': () => ({ bot: { open_id: BOT } }),
      'GET /event/v1/connection': () => ({ data: { online_instance_cnt: this.socket.clients.size } }),
      [`GET /contact/v3/users/${id}`]: () => ({ data: { user: { name: this.names[id] } } }),
      'POST /im/v1/images': () => this.#upload(body, 'image', 10 * MB, body.get('image_type') === 'message'),
      'POST /im/v1/files': () => this.#upload(body, 'file', 30 * MB, body.get('file_type') && body.get('file_name')),
      'POST /im/v1/messages': () => this.#post(this.#recipient(query, body), body, bytes),
      [`POST /im/v1/messages/${id}/reply`]: () =>
        this.#post({ chat: this.#find(id).chat, thread: body.reply_in_thread && id }, body, bytes),
      [`PATCH /im/v1/messages/${id}`]: () => this.#patch(this.#find(id), body, bytes),
      [`DELETE /im/v1/messages/${id}`]: () => this.recall(this.#find(id)),
      [`GET /im/v1/messages/${id}`]: () => this.#get(this.#find(id), query),
      [`GET /im/v1/messages/${id}/resources/${key}`]: () => {
        const field = `"${query.get('type')}_key":"${key}"`;
        const inMarkdown = query.get('type') === 'image' && this.#find(id).content.includes(`](${key})`);
        if (!this.#find(id).content.includes(field) && !inMarkdown) throw new Refused(234003, 'File not in message');
        return this.#files.get(key);
      },
    };
    if (!routes[call]) throw new Refused(404, `No such call: ${call}`, 404);
    return routes[call]();
  }

  #addCommand({ command, description }) {
    if (!/^\w+$/.test(command) || !description?.default_value) throw new Refused(40000001, 'an invalid command');
    if (this.commands.some((each) => each.command === command)) throw new Refused(40000000, 'a repeated name');
    if (this.commands.length >= 100) throw new Refused(40000001, 'too many commands');
    this.commands.push({ command, command_id: `c${this.commands.length}`, description });
  }

  #find(id) {
    if (!this.#all.has(id)) throw new Refused(230001, 'no such message');
    if (this.recalled.includes(this.#all.get(id))) throw new Refused(230011, 'The message was withdrawn');
    return this.#all.get(id);
  }

  #get({ id, type, content, forwards = [] }, query) {
    const hidden = type === 'interactive' && query.get('card_msg_content_type') !== 'user_card_content';
    const body = { content: hidden ? '{"elements":[[{"tag":"text","text":"请升级客户端"}]]}' : content };
    const inside = forwards.map((item) => ({ upper_message_id: id, ...item }));
    return { data: { items: [{ message_id: id, msg_type: type, body }, ...inside] } };
  }

  #recipient(query, { receive_id: chat }) {
    const prefix = { open_id: 'ou_', chat_id: 'oc_' }[query.get('receive_id_type')];
    if (!prefix || !chat?.startsWith(prefix)) throw new Refused(230034, 'invalid receive_id');
    if (prefix === 'oc_' && chat !== GROUP) throw new Refused(230002, 'The bot is not in the chat');
    return { chat };
  }

  async #upload(form, kind, most, described) {
    const data = Buffer.from(await form.get(kind).arrayBuffer());
    if (!described || data.length === 0) throw new Refused(234001, 'Invalid request param');
    if (data.length > most) throw new Refused(234006, 'The file size exceeds the limit');
    return { data: { [`${kind}_key`]: this.store({ name: form.get('file_name'), data }) } };
  }

  #read(type, content, bytes) {
    if (typeof content !== 'string') throw new Refused(230001, 'content is not a string');
    if (bytes > 30_000) throw new Refused(230025, 'The content is too long');
    const card = type === 'interactive' && JSON.parse(content);
    if (card) return card.type === 'card' ? this.#cardKit.shownBy(card.data.card_id) : readCard(card);
    const file = this.#files.get(JSON.parse(content)[`${type}_key`]);
    if (!file) throw new Refused(230001, 'no such file');
    return { [type]: file };
  }

  #post(place, { msg_type: type, content, uuid }, bytes) {
    if (uuid?.length > 50) throw new Refused(230001, 'uuid is too long');
    const seen = this.#read(type, content, bytes);
    let message = uuid && [...this.#all.values()].find((each) => each.uuid === uuid);
    if (!message) {
      const recent = this.messages.filter(({ chat, time }) => chat === place.chat && time > Date.now() - 1000);
      if (recent.length >= 5) throw new Refused(230020, 'Too frequent');
      message = {
        id: `om_${++this.#count}`,
        ...place,
        ...seen,
        everyButton: seen.buttons,
        type,
        content,
        uuid,
        time: this.#now(),
      };
      this.#all.set(message.id, message);
      this.messages.push(message);
      if ('streaming' in seen) this.#cardKit.shownBy(JSON.parse(content).data.card_id, message);
    }
    return { data: { message_id: message.id, create_time: String(message.time) } };
  }

  #patch(message, { content }, bytes) {
    if (message.type !== 'interactive') throw new Refused(230001, 'This message is not a card');
    Object.assign(message, this.#read('interactive', content, bytes), { content });
  }
}
