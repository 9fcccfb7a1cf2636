// A strict Slack on one loopback port, for an app that was made from our manifest. A refusal that the test did not
// expect fails it.
import { expect, onTestFinished } from 'vitest';
import { MANIFEST } from '../../src/channels/slack/manifest.ts';
import { eventually, listen, replyJson } from '../support/util.ts';
import { Refused } from './slack-blocks.ts';
import { METHODS } from './slack-methods.ts';
import { FakeSocketMode } from './slack-socket.ts';

export const [OWNER, STRANGER, ROOM] = ['U0OWNER01', 'U0OTHER02', 'C0ROOM003'];
/** A client learns these only by trying, as after a crash. */
const ROUTINE = ['already_reacted', 'no_reaction', 'message_not_in_streaming_state'];

export class FakeSlack {
  token = 'xoxb-fake-slack-token';
  appToken = 'xapp-fake-slack-token';
  botId = 'U0BOT0009';
  locale = 'en-US';
  scopes = [...MANIFEST.oauth_config.scopes.bot];
  subscriptions = [...MANIFEST.settings.event_subscriptions.bot_events];
  /** People's messages, and the bot's as they look now. */
  history = [];
  messages = [];
  ephemeral = [];
  reactions = new Set();
  closedChannels = new Set();
  uploads = new Map();
  calls = [];
  refusals = [];
  /** Refusals that do not fail the test, as `method: code`. */
  expected = [];
  /** Asked about each call for which `fail` has given no error. It may return one. */
  intercept = (_method, _response) => undefined;
  #files = new Map();
  #faults = [];
  #lastMicros = 0;

  static async start() {
    const slack = new FakeSlack();
    const { server, url } = await listen((...exchange) => slack.#serve(...exchange));
    Object.assign(slack, { url, socket: new FakeSocketMode(server, slack) });
    onTestFinished(() => expect(slack.refusals).toEqual([]));
    return slack;
  }

  get config() {
    return { token: this.token, appToken: this.appToken, apiRoot: `${this.url}/api`, allowFrom: [OWNER] };
  }

  nextTs() {
    this.#lastMicros = Math.max(Date.now() * 1000, this.#lastMicros + 1000);
    return String(this.#lastMicros).replace(/\d{6}$/, '.$&');
  }

  dmWith(user) {
    return `D${user.slice(1)}`;
  }

  /** The next call of `method` gets this error, or an HTTP status with a `Retry-After` of a second. */
  fail(method, error) {
    this.#faults.push({ method, error });
  }

  /** `text` is as Slack delivers it, with entities and angle brackets. */
  say(text, { from = OWNER, channel = this.dmWith(from), file, ...fields } = {}) {
    if (text.startsWith('/')) throw new Error(`Slack's app would keep ${text} for itself`);
    const files = file && { subtype: 'file_share', files: [this.#attach(file)] };
    const message = { type: 'message', channel, user: from, text, ts: this.nextTs(), ...files, ...fields };
    this.history.push(message);
    return Object.defineProperty(message, 'envelopes', { value: this.deliver(message) });
  }

  /** Sends each kind of event that the app has subscribed to. */
  deliver(message) {
    const isDirect = message.channel.startsWith('D');
    const events = [
      !isDirect && message.text?.includes(`<@${this.botId}>`) && { ...message, type: 'app_mention' },
      this.subscriptions.includes(isDirect ? 'message.im' : 'message.channels') && {
        ...message,
        channel_type: isDirect ? 'im' : 'channel',
      },
    ];
    return events
      .filter(Boolean)
      .map((event) => this.socket.push('events_api', { team_id: 'T1', event_id: `Ev${this.nextTs()}`, event }));
  }

  change({ channel }, fields) {
    return this.deliver({ type: 'message', channel, hidden: true, ts: this.nextTs(), ...fields });
  }

  press({ channel, ts, thread_ts }, value, { from = OWNER } = {}) {
    const actions = [{ action_id: 'b0', value, action_ts: this.nextTs() }];
    const payload = { type: 'block_actions', user: { id: from }, channel: { id: channel }, actions };
    return this.socket.push('interactive', { ...payload, message: { ts, thread_ts } });
  }

  command(text, { from = OWNER, channel = this.dmWith(from) } = {}) {
    const payload = { command: '/nodgate', text, user_id: from, channel_id: channel, trigger_id: this.nextTs() };
    return this.socket.push('slash_commands', payload);
  }

  sees(text) {
    return eventually(`Slack to show ${text}`, () => this.messages.find((each) => each.text.includes(text)));
  }

  allAcknowledged() {
    return eventually('every acknowledgement', () => this.socket.envelopes.every(({ acked }) => acked));
  }

  #attach({ name, data, type = 'text/plain' }) {
    const path = `/files-pri/${this.#files.size}`;
    this.#files.set(path, data);
    return { name, mimetype: type, size: data.length, url_private_download: this.url + path };
  }

  #serve({ url, headers }, bytes, response) {
    const token = headers.authorization?.replace('Bearer ', '');
    if (this.#files.has(url)) {
      const mayRead = token === this.token && this.scopes.includes('files:read');
      if (!mayRead) this.refusals.push('a download without the right to it');
      return response.end(mayRead ? this.#files.get(url) : '<html>Sign in to Slack</html>');
    }
    if (url.startsWith('/upload/')) return this.#upload(this.uploads.get(url.slice(8)), bytes, response);
    const method = url.replace('/api/', '');
    this.calls.push(method);
    const index = this.#faults.findIndex((each) => each.method === method);
    const error = index < 0 ? this.intercept(method, response) : this.#faults.splice(index, 1)[0].error;
    if (typeof error === 'number') return response.writeHead(error, { 'retry-after': '1' }).end();
    if (error) return replyJson(response, 200, { ok: false, error });
    try {
      if (headers['content-type'] !== 'application/x-www-form-urlencoded') throw new Refused('invalid_post_type');
      const answer = this.#answer(method, token, Object.fromEntries(new URLSearchParams(String(bytes))));
      replyJson(response, 200, { ok: true, ...answer }, { 'x-oauth-scopes': this.scopes.join(',') });
    } catch (refusal) {
      if (!ROUTINE.includes(refusal.code) && !this.expected.includes(`${method}: ${refusal.code}`))
        this.refusals.push(`${method}: ${refusal.message}`);
      replyJson(response, 200, { ok: false, error: refusal.code ?? 'invalid_arguments', ...refusal.extra });
    }
  }

  #upload(upload, data, response) {
    const isWhole = upload?.length === data.length;
    if (isWhole) upload.data = data;
    else this.refusals.push('an upload of another length');
    response.writeHead(isWhole ? 200 : 400).end();
  }

  #answer(method, token, fields) {
    const opensSocket = method === 'apps.connections.open';
    if (![this.token, this.appToken].includes(token)) throw new Refused(token ? 'invalid_auth' : 'not_authed');
    if (opensSocket !== (token === this.appToken)) throw new Refused('not_allowed_token_type');
    if (opensSocket) return { url: this.socket.newAddress() };
    const [scope, answer] = METHODS[method] ?? [];
    if (!answer) throw new Refused('unknown_method');
    if (scope && !this.scopes.includes(scope)) throw new Refused('missing_scope', scope, { needed: scope });
    return answer(this, fields);
  }
}
