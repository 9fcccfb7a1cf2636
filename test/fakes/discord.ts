// A strict Discord on one loopback port: REST, gateway and files. A refusal that the test did not expect fails it.
import { extname } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { listen, replyJson } from '../support/util.ts';
import { FakeGateway } from './discord-gateway.ts';
import { ROUTES } from './discord-rest.ts';
import { Refused } from './discord-rules.ts';

export const [OWNER, STRANGER] = ['100000000000001001', '100000000000002002'];
const SERVER = '300000000000000003';
export const [BOT_ROLE, OTHER_ROLE] = ['400000000000000004', '400000000000000005'];

const userOf = (id) => ({ id, username: `user${id.slice(-4)}`, global_name: null });

async function bodyOf(request, bytes) {
  const type = request.headers['content-type'] ?? '';
  if (!type.startsWith('multipart/')) return { body: type === 'application/json' ? JSON.parse(bytes) : undefined };
  const form = await new Response(bytes, { headers: { 'content-type': type } }).formData();
  const file = form.get('files[0]');
  return {
    body: JSON.parse(form.get('payload_json')),
    file: { name: file.name, data: Buffer.from(await file.arrayBuffer()) },
  };
}

export class FakeDiscord {
  token = 'OTAwMDAw.fake.discord-token-for-tests';
  bot = { id: '900000000000000009', username: 'nodgate', bot: true };
  startLimit = { total: 1000, remaining: 999, reset_after: 60_000, max_concurrency: 1 };
  channels = new Map();
  /** Everyone's messages, and the bot's as they look now. */
  history = [];
  messages = [];
  interactions = [];
  /** Each as `METHOD /path`. */
  calls = [];
  refusals = [];
  files = new Map();
  #faults = [];
  #lastTime = 0;

  static async start() {
    const discord = new FakeDiscord();
    const { server, url } = await listen((...exchange) => discord.#serve(...exchange));
    // `root` is the address that the fake gives out as its own.
    Object.assign(discord, { url, root: url, gateway: new FakeGateway(server, discord) });
    onTestFinished(() => expect(discord.refusals).toEqual([]));
    return discord;
  }

  get socketUrl() {
    return this.root.replace('http', 'ws');
  }

  nextId() {
    this.#lastTime = Math.max(Date.now(), this.#lastTime + 1);
    return String(BigInt(this.#lastTime - 1_420_070_400_000) << 22n);
  }

  /** The next call that matches gets `respond(response)`, with `taken` after it has had its effect. */
  fault(pattern, respond, { taken } = {}) {
    this.#faults.push({ pattern, respond, taken });
  }

  refuse(pattern, status, body, headers) {
    this.fault(pattern, (response) => replyJson(response, status, body, headers));
  }

  dmWith(person) {
    const known = [...this.channels.values()].find(({ recipient }) => recipient === person);
    return known ?? this.#add({ type: 1, recipient: person });
  }

  /** A server's channel, which lies in a category, or a thread in `parent`. */
  room(parent, type = parent ? 11 : 0) {
    return this.#add({ type, guild_id: SERVER, parent_id: parent?.id ?? this.nextId() });
  }

  post(channel, fields) {
    const message = { id: this.nextId(), type: 0, channel_id: channel.id, ...fields };
    channel.last_message_id = message.id;
    this.history.push(message);
    this.deliver(message);
    return message;
  }

  deliver(message) {
    const { guild_id, type } = this.channels.get(message.channel_id);
    const isReadable = !guild_id || message.mentions?.includes(this.bot);
    this.gateway.dispatch('MESSAGE_CREATE', (readsAll) => ({
      ...message,
      guild_id,
      channel_type: type,
      ...(!isReadable && !readsAll && { content: '', attachments: [] }),
    }));
  }

  say(content, { from = OWNER, channel = this.dmWith(from), file, ...fields } = {}) {
    const mentions = content.includes(`<@${this.bot.id}>`) ? [this.bot] : [];
    const attachments = file ? [this.#attach(file)] : [];
    const mention_roles = [...content.matchAll(/<@&(\d+)>/g)].map(([, id]) => id);
    return this.post(channel, { author: userOf(from), content, mentions, mention_roles, attachments, ...fields });
  }

  /** Without `content`, it is Discord that adds a link's preview. */
  edit(message, content) {
    const changes = content && { content, edited_timestamp: new Date().toISOString() };
    this.gateway.dispatch('MESSAGE_UPDATE', () => ({ ...message, ...changes }));
  }

  delete({ id, channel_id }) {
    this.gateway.dispatch('MESSAGE_DELETE', () => ({ id, channel_id }));
  }

  joinServer() {
    const roles = [
      { id: OTHER_ROLE, tags: { bot_id: STRANGER } },
      { id: BOT_ROLE, tags: { bot_id: this.bot.id } },
    ];
    this.gateway.dispatch('GUILD_CREATE', () => ({ id: SERVER, roles }));
  }

  press(message, custom_id, { from } = {}) {
    const channel = this.channels.get(message.channel_id);
    return this.interact(3, { custom_id, component_type: 2 }, { from, channel, message: { id: message.id } });
  }

  command(name, value, options) {
    return this.interact(2, { name, type: 1, options: value && [{ name: 'text', type: 3, value }] }, options);
  }

  interact(type, data, { from = OWNER, channel = this.dmWith(from), ...fields } = {}) {
    const id = this.nextId();
    const who = channel.guild_id ? { guild_id: SERVER, member: { user: userOf(from) } } : { user: userOf(from) };
    const payload = { id, type, token: `token-${id}`, application_id: this.bot.id, channel, data, ...who, ...fields };
    this.interactions.push({ ...payload, at: Date.now(), toasts: [] });
    this.gateway.dispatch('INTERACTION_CREATE', () => payload);
    return this.interactions.at(-1);
  }

  #add(fields) {
    const channel = { id: this.nextId(), last_message_id: null, ...fields };
    this.channels.set(channel.id, channel);
    return channel;
  }

  #attach({ name, data, type }) {
    const path = `/attachments/${this.nextId()}`;
    const filename = name.replace(/[^\w.-]/g, '');
    const title = filename === name ? undefined : name.slice(0, -extname(name).length);
    this.files.set(path, data);
    return { filename, title, size: data.length, content_type: type, url: `${this.root}${path}?ex=1` };
  }

  async #serve(request, bytes, response) {
    const { pathname, searchParams: query } = new URL(request.url, this.url);
    const call = `${request.method} ${pathname.replace(/^\/api\/v10/, '')}`;
    this.calls.push(call);
    const index = this.#faults.findIndex(({ pattern }) => pattern.test(call));
    const [fault] = index < 0 ? [] : this.#faults.splice(index, 1);
    if (fault && !fault.taken) return fault.respond(response);
    if (this.files.has(pathname)) return response.end(this.files.get(pathname));
    try {
      const answer = this.#answer(call, request, { query, ...(await bodyOf(request, bytes)) });
      if (fault) fault.respond(response);
      else if (answer) replyJson(response, 200, answer);
      else response.writeHead(204).end();
    } catch (error) {
      // Asking is the only way to learn that an id is no channel, or that a replayed interaction is too old.
      const isRoutine = error.code === 10062 || (error.code === 10003 && call.startsWith('GET'));
      if (!isRoutine) this.refusals.push(`${call}: ${error.message}`);
      replyJson(response, error.status ?? 500, { code: error.code, message: error.message });
    }
  }

  #answer(call, { url, headers }, input) {
    const [pattern, answer] = ROUTES.find(([each]) => each.test(call)) ?? [];
    if (!pattern || !url.startsWith('/api/v10/')) throw new Refused(404, 0, '404: Not Found');
    if (!headers['user-agent']?.startsWith('DiscordBot (')) throw new Refused(403, 40333, 'Blocked');
    if (!/ \/(interactions|webhooks)\//.test(call) && headers.authorization !== `Bot ${this.token}`) {
      throw new Refused(401, 0, '401: Unauthorized');
    }
    return answer(this, input, ...pattern.exec(call).slice(1));
  }
}
