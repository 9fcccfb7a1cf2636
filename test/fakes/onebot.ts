// A strict OneBot client on loopback, and the people who write to its QQ account.
import { expect, onTestFinished } from 'vitest';
import { eventually, listen } from '../support/util.ts';
import { OnebotServer } from './onebot-server.ts';

export const segment = (type, data) => ({ type, data });

const escaped = (text, special) =>
  String(text)
    .replace(/&/g, '&amp;')
    .replace(special, (c) => `&#${c.charCodeAt(0)};`);

export function cqString(segments) {
  const code = ({ type, data }) =>
    `[CQ:${[type, ...Object.entries(data).map(([key, value]) => `${key}=${escaped(value, /[[\],]/g)}`)].join(',')}]`;
  return segments.map((each) => (each.type === 'text' ? escaped(each.data.text, /[[\]]/g) : code(each))).join('');
}

export class FakeOnebot extends OnebotServer {
  url;
  /** Where files are served, in place of QQ's servers. */
  filesUrl;
  downloads = [];
  /** NapCat's message format: `'array'` or `'string'`. */
  format = 'array';

  static async start() {
    const qq = new FakeOnebot();
    const { server, url } = await listen((request, _body, response) => {
      const data = qq.files.get(request.url.slice(1));
      qq.downloads.push(request.url);
      response.writeHead(data ? 200 : 404).end(data);
    });
    server.on('upgrade', (...upgrade) => qq.upgrade(...upgrade));
    onTestFinished(() => {
      qq.drop();
      expect(qq.refusals, 'actions that the OneBot client refused as malformed').toEqual([]);
    });
    return Object.assign(qq, { url: url.replace('http', 'ws'), filesUrl: url });
  }

  /** The channel's section of a config, at a pace that holds no test up. */
  config(owner) {
    return { url: this.url, token: this.token, allowFrom: [owner], sendsPerMinute: 60_000 };
  }

  /** A segment for a file that the client holds. Only pictures come with an address, unless `fields` gives one. */
  attach(type, data, fields) {
    const id = `file-${this.files.size}`;
    this.files.set(id, Buffer.from(data));
    const where = type === 'file' ? { file_id: id } : { file: id };
    const url = type === 'image' && { url: `${this.filesUrl}/${id}` };
    return segment(type, { ...where, ...url, file_size: String(Buffer.byteLength(data)), ...fields });
  }

  /** Someone writes text or segments, which takes them a second. `extra` overrides fields of the event. */
  say(content, { from = 3001, group, mention, replyTo, transcript, extra } = {}) {
    this.clock++;
    const segments = [
      replyTo && segment('reply', { id: String(replyTo.message_id ?? replyTo.id) }),
      mention && segment('at', { qq: String(this.account) }),
      ...(typeof content === 'string' ? [segment('text', { text: mention ? ` ${content}` : content })] : content),
    ].filter(Boolean);
    const event = this.store({
      post_type: 'message',
      message_type: group ? 'group' : 'private',
      sub_type: group ? 'normal' : 'friend',
      user_id: from,
      group_id: group,
      sender: { user_id: from, nickname: `User ${from}`, card: '' },
      message: this.format === 'array' ? segments : cqString(segments),
      raw_message: cqString(segments),
      ...extra,
    });
    if (transcript) this.transcripts.set(event.message_id, transcript);
    this.emit(event);
    return event;
  }

  recall({ message_id, user_id, group_id }) {
    const notice_type = group_id ? 'group_recall' : 'friend_recall';
    this.emit({ post_type: 'notice', notice_type, message_id, user_id, group_id });
  }

  heartbeat() {
    const status = { online: this.online, good: true };
    this.emit({ post_type: 'meta_event', meta_event_type: 'heartbeat', interval: 30_000, status });
  }

  callsTo(action) {
    return this.calls.filter((call) => call.action === action);
  }

  async connected() {
    await eventually('a OneBot connection', () => this.greeted.size > 0);
  }

  /** Waits for a message of the account's that holds this text. */
  async sees(wanted) {
    try {
      return await eventually(`QQ to show ${wanted}`, () => this.messages.find(({ text }) => text?.includes(wanted)));
    } catch (error) {
      throw new Error(`${error.message}. It shows:${this.messages.map(({ text }) => `\n- ${text}`).join('')}`);
    }
  }

  /** Says something, and returns the next text that the account sends. */
  async reply(content, options) {
    const count = this.messages.length;
    this.say(content, options);
    return (await eventually(`a reply to ${content}`, () => this.messages[count])).text;
  }
}
