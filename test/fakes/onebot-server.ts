// A OneBot v11 client's WebSocket server, as NapCat behaves. It refuses more than NapCat does: whatever is unsafe.
import { createHash } from 'node:crypto';
import { WebSocketServer } from 'ws';

const MAX_TEXT_BYTES = 4500;

class Failure extends Error {
  constructor(retcode, message) {
    super(message);
    this.retcode = retcode;
  }
}

function check(condition, message) {
  if (!condition) throw new Failure(1400, message);
}

function contentOf(file) {
  check(/^base64:\/\/[\w+/=]*$/.test(file), 'A file must be base64: a path or address refers to the other machine');
  return Buffer.from(file.slice('base64://'.length), 'base64');
}

export class OnebotServer {
  account = 9000;
  token = 'onebot-fake-token';
  /** How a wrong token is refused: `'napcat'` (after the upgrade), or the HTTP status of the upgrade. */
  refusesToken = 'napcat';
  online = true;
  /** NapCat's `enableLocalFile2Url`. Without it `get_file` names only `localPath`. */
  givesBase64 = true;
  localPath = '/app/.config/QQ/NapCat/temp/file';
  /** QQ's clock in seconds. It is not this machine's, and moves only when someone writes. */
  clock = Math.floor(Date.now() / 1000) - 600;
  /** What the account has sent, as `{ id, chat, text, file, inline }`. A group's `chat` is `group:<id>`. */
  messages = [];
  calls = [];
  /** The test fails at its end if any is left. */
  refusals = [];
  /** Asked about each action, and awaited. It may return `'hang'`, or an answer such as `{ retcode, message }`. */
  intercept = (_action, _params) => undefined;
  sockets = new Set();
  /** The sockets that have asked for the account's state, and so are about to be used. */
  greeted = new Set();
  upgrades = 0;
  stored = new Map();
  files = new Map();
  transcripts = new Map();
  #server = new WebSocketServer({ noServer: true, maxPayload: 50 * 1024 * 1024 });

  upgrade(request, connection, head) {
    this.upgrades++;
    const admitted = !this.token || request.headers.authorization === `Bearer ${this.token}`;
    if (!admitted && this.refusesToken !== 'napcat') return connection.end(`HTTP/1.1 ${this.refusesToken} No\r\n\r\n`);
    this.#server.handleUpgrade(request, connection, head, (socket) => {
      socket.on('error', () => socket.terminate());
      if (admitted) return this.#admit(socket);
      socket.send(
        JSON.stringify({ status: 'failed', retcode: 1403, data: null, message: 'token验证失败', echo: null }),
      );
      socket.close();
    });
  }

  /** Sends an event, or a string as it is. With nobody connected it is lost. */
  emit(event) {
    const whole = { time: this.clock, self_id: this.account, ...event };
    for (const socket of this.sockets) socket.send(typeof event === 'string' ? event : JSON.stringify(whole));
  }

  /** Cuts every connection as a network would. */
  drop() {
    for (const socket of this.sockets) socket.terminate();
    this.sockets.clear();
    this.greeted.clear();
  }

  /** Keeps a message for `get_msg`. Ids are signed 32-bit hashes, in no order. */
  store(fields) {
    const message_id = createHash('md5').update(String(this.stored.size)).digest().readInt32BE();
    const message = { time: this.clock, self_id: this.account, message_id, ...fields };
    this.stored.set(message.message_id, message);
    return message;
  }

  #admit(socket) {
    this.sockets.add(socket);
    socket.on('close', () => this.sockets.delete(socket) && this.greeted.delete(socket));
    socket.on('message', async (frame) => {
      const { action, params, echo } = JSON.parse(frame);
      this.calls.push({ action, params });
      const answer = (await this.intercept(action, params)) ?? this.#answer(action, params, echo);
      if (answer === 'hang') return;
      socket.send(JSON.stringify({ status: answer.retcode ? 'failed' : 'ok', data: null, ...answer, echo }));
      if (action === 'get_status' && this.sockets.has(socket)) this.greeted.add(socket);
    });
    this.emit({ post_type: 'meta_event', meta_event_type: 'lifecycle', sub_type: 'connect' });
  }

  #answer(action, params, echo) {
    try {
      check(echo !== undefined, 'An action needs an echo');
      return { retcode: 0, data: this.#run(action, params) ?? null };
    } catch (error) {
      if (error.retcode !== 1200) this.refusals.push(`${action}: ${error.message}`);
      return { retcode: error.retcode ?? 1400, message: error.message };
    }
  }

  #run(action, params) {
    const [, verb, scope] = /^(send|upload)_(private|group)_(?:msg|file)$/.exec(action) ?? [];
    if (verb) return this.#deliver(scope, params, verb === 'send' ? this.#message(params) : this.#upload(params));
    switch (action) {
      case 'get_login_info':
        return { user_id: this.account, nickname: 'Nod' };
      case 'get_status':
        return { online: this.online, good: true };
      case 'get_msg':
        return this.#found(this.stored, params.message_id);
      case 'fetch_ptt_text':
        return { text: this.#found(this.transcripts, params.message_id) };
      case 'get_file': {
        const data = this.#found(this.files, params.file_id);
        return {
          file: this.localPath,
          url: this.localPath,
          ...(this.givesBase64 && { base64: data.toString('base64') }),
        };
      }
      case 'set_input_status':
        return check(Number.isInteger(params.user_id) && params.event_type === 1, 'Typing is for private chats');
      default:
        throw new Failure(1404, '不支持的API');
    }
  }

  #found(map, key) {
    if (!map.has(key)) throw new Failure(1200, '不存在');
    return map.get(key);
  }

  #message({ message }) {
    check(Array.isArray(message), 'A message must be an array: CQ codes in a string are obeyed');
    check(message.length === 1, 'One segment is expected');
    const [{ type, data }] = message;
    if (type === 'image') return { file: { data: contentOf(data.file) }, inline: true };
    check(type === 'text', `A ${type} segment is not expected`);
    check(data.text.trim() && Buffer.byteLength(data.text) <= MAX_TEXT_BYTES, 'The text is empty or too long');
    return { text: data.text };
  }

  #upload({ file, name }) {
    check(name, 'A file needs a name');
    return { file: { name, data: contentOf(file) } };
  }

  #deliver(scope, { user_id, group_id, message = [] }, content) {
    const [wanted, other] = scope === 'group' ? [group_id, user_id] : [user_id, group_id];
    check(Number.isInteger(wanted) && other === undefined, 'Name one person or one group');
    if (!this.online) throw new Failure(1200, 'EventChecker Failed: NTEvent sendMsg');
    const { message_id } = this.store({ message_type: scope, group_id, sender: { user_id: this.account }, message });
    this.messages.push({ id: message_id, chat: scope === 'group' ? `group:${group_id}` : user_id, ...content });
    return message.length > 0 ? { message_id } : null;
  }
}
