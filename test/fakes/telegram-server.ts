// The Bot API as the bot meets it. The people's side is in telegram.ts.
import { replyJson } from '../support/util.ts';
import {
  badRequest,
  checkCommands,
  MEGABYTE,
  malformed,
  Refusal,
  readButtons,
  readParams,
  readRichMessage,
  readText,
  readUpload,
} from './telegram-checks.ts';
import { UpdateQueue } from './telegram-updates.ts';

export class TelegramServer {
  token = '7000000001:AAFakeTokenOfTheTestBot_0123456789abc';
  bot = { id: 7000000001, is_bot: true, first_name: 'Nodgate', username: 'nodgate_test_bot' };
  /** The bot's messages as they now stand. */
  messages = [];
  deleted = [];
  /** Every frame of a draft. The last is `shown` until the bot sends a message there. */
  drafts = [];
  /** The names of private topics, which exist only while `hasTopics` is on. */
  topics = new Map();
  hasTopics = false;
  calls = [];
  /** Calls that no correct client makes. */
  refusals = [];
  /**
   * `(method, params)`, which may be async. Returns nothing to let the call through, `{ code, description,
   * parameters }` to refuse it, 'hang' or 'drop'. A file's download has the method 'download'.
   */
  intercept;
  /** The threads of each chat that the bot may write to. Owner 1001 has pressed Start already. */
  chats = new Map([[1001, new Set()]]);
  blocked = new Set();
  migrated = new Map();
  menus = {};
  webhook = false;
  updates = new UpdateQueue();
  files = new Map();
  presses = new Map();
  /** By message: its form on the wire, the update that brought it and every button it has shown. */
  records = new WeakMap();
  lastMessageId = 0;
  #floodedUntil = new Map();
  #groupSends = [];

  async serve(request, body, response) {
    const [, file, token, path] = /^(\/file)?\/bot([^/]*)\/(.*)$/.exec(request.url) ?? [];
    const method = file ? 'download' : path;
    let params;
    try {
      if (token !== this.token) throw token ? new Refusal(401, 'Unauthorized') : new Refusal(404, 'Not Found');
      params = file ? { path } : readParams(request, body);
      this.calls.push({ method, params });
      const verdict = await this.intercept?.(method, params);
      if (verdict === 'hang') return;
      if (verdict === 'drop') return void response.destroy();
      if (verdict) throw this.#staged(verdict, params);
      if (file) return void response.end(this.#download(path));
      if (method === 'getUpdates' && response.destroyed) return;
      if (!Object.hasOwn(this.#methods, method)) throw new Refusal(404, 'Not Found', { malformed: true });
      replyJson(response, 200, { ok: true, result: (await this.#methods[method](params, response)) ?? true });
    } catch (error) {
      const refusal = error instanceof Refusal ? error : malformed(String(error));
      const { code, description, parameters } = refusal;
      if (refusal.malformed) this.refusals.push({ method, params, description });
      replyJson(response, code, { ok: false, error_code: code, description, parameters });
    }
  }

  /** The fields that every message has. */
  envelope(from, chat, thread, date = Date.now()) {
    return {
      message_id: ++this.lastMessageId,
      date: Math.floor(date / 1000),
      from,
      chat: chat < 0 ? { id: chat, type: 'supergroup', title: 'Team' } : { id: chat, type: 'private' },
      ...(thread && { message_thread_id: thread, is_topic_message: true }),
    };
  }

  /** Keeps a file for `getFile`, and returns the fields that describe it. */
  stored(data) {
    const id = `file${this.files.size + 1}`;
    this.files.set(id, Buffer.from(data));
    return { file_id: id, file_unique_id: `unique-${id}`, file_size: Buffer.byteLength(data) };
  }

  photoSizes(data) {
    return [
      { ...this.stored('thumbnail'), width: 90, height: 60 },
      { ...this.stored(data), width: 1280, height: 853 },
    ];
  }

  #methods = {
    getMe: () => this.bot,
    getUpdates: (params, response) => {
      if (!this.webhook) return this.updates.take(params, response);
      throw new Refusal(409, "Conflict: can't use getUpdates method while webhook is active; use deleteWebhook first");
    },
    deleteWebhook: (params) => {
      if (params.drop_pending_updates) throw malformed('this would lose the messages that are waiting');
      this.webhook = false;
    },
    setMyCommands: (params) => {
      checkCommands(params);
      this.menus[params.language_code ?? ''] = params.commands;
    },
    sendMessage: (params) => this.#post(params, { ...readText(params), buttons: readButtons(params) }),
    sendRichMessage: (params) =>
      this.#post(params, { ...readRichMessage(params.rich_message), buttons: readButtons(params) }),
    sendMessageDraft: (params) => {
      const place = this.#place(params);
      if (place.chat < 0) throw malformed('TEXTDRAFT_PEER_INVALID');
      if (!params.draft_id || params.reply_markup) throw malformed('RANDOM_ID_INVALID');
      this.#hideDrafts(place);
      this.drafts.push({ ...place, ...readText(params), id: params.draft_id, canStop: params.can_stop, shown: true });
    },
    editForumTopic: (params) => {
      const { thread } = this.#place(params);
      if (!this.hasTopics) throw malformed('the chat is not a forum');
      if (!params.name || [...params.name].length > 128) throw malformed('TOPIC_TITLE_INVALID');
      this.topics.set(thread, params.name);
    },
    sendPhoto: (params) => this.#post(params, { file: readUpload(params, 'photo') }),
    sendDocument: (params) => this.#post(params, { file: readUpload(params, 'document') }),
    sendChatAction: (params) => void this.#place(params),
    editMessageText: (params) => this.#edit(params),
    deleteMessage: (params) => {
      const message = this.#find(params, 'delete');
      this.messages.splice(this.messages.indexOf(message), 1);
      this.deleted.push(message);
    },
    answerCallbackQuery: ({ callback_query_id, text }) => {
      const press = this.presses.get(callback_query_id);
      if ([...(text ?? '')].length > 200) throw malformed('MESSAGE_TOO_LONG');
      if (!press || press.answered || Date.now() - press.at > 15_000) {
        throw badRequest('query is too old and response timeout expired or query ID is invalid');
      }
      Object.assign(press, { answered: true, toast: text });
    },
    getFile: ({ file_id }) => {
      const data = this.files.get(file_id);
      if (!data) throw badRequest('invalid file_id');
      if (data.length > 20 * MEGABYTE) throw badRequest('file is too big');
      return { file_id, file_size: data.length, file_path: `documents/${file_id}` };
    },
  };

  /** A staged 429 holds for its chat until the time is up, as a real one does. */
  #staged({ code, description = 'Refused', parameters }, params) {
    if (parameters?.retry_after) {
      this.#floodedUntil.set(Number(params.chat_id), Date.now() + parameters.retry_after * 1000);
    }
    return new Refusal(code, description, { parameters });
  }

  #download(path) {
    const data = this.files.get(path.replace('documents/', ''));
    if (!data) throw new Refusal(404, 'Not Found');
    return data;
  }

  #place(params) {
    const chat = Number(params.chat_id);
    const thread = params.message_thread_id === undefined ? undefined : Number(params.message_thread_id);
    if (this.migrated.has(chat)) {
      throw badRequest('group chat was upgraded to a supergroup chat', { migrate_to_chat_id: this.migrated.get(chat) });
    }
    if (!this.chats.has(chat)) throw badRequest('chat not found');
    if (this.blocked.has(chat)) throw new Refusal(403, 'Forbidden: bot was blocked by the user');
    if (thread === 1) throw malformed('message thread not found');
    if (thread !== undefined && !this.chats.get(chat).has(thread)) throw badRequest('message thread not found');
    refuseUntil(this.#floodedUntil.get(chat) ?? 0);
    return { chat, thread };
  }

  #hideDrafts({ chat, thread }) {
    for (const draft of this.drafts) if (draft.chat === chat && draft.thread === thread) draft.shown = false;
  }

  #paceGroup(chat) {
    const twentiethLast = this.#groupSends.filter((send) => send.chat === chat).at(-20);
    if (twentiethLast) refuseUntil(twentiethLast.at + 60_000);
    this.#groupSends.push({ chat, at: Date.now() });
  }

  #post(params, content) {
    const { chat, thread } = this.#place(params);
    if (chat < 0) this.#paceGroup(chat);
    this.#hideDrafts({ chat, thread });
    const wire = this.envelope(this.bot, chat, thread);
    const silent = String(params.disable_notification) === 'true';
    const message = { id: wire.message_id, chat, thread, text: '', buttons: [], silent, edits: 0, ...content };
    const { file } = message;
    if (!file) wire.text = message.text;
    else if (file.photo) wire.photo = this.photoSizes(file.data);
    else wire.document = { ...this.stored(file.data), file_name: file.name };
    this.messages.push(message);
    this.records.set(message, { wire, shown: message.buttons });
    return wire;
  }

  #find(params, verb) {
    const { chat } = this.#place(params);
    const message = this.messages.find((one) => one.chat === chat && one.id === Number(params.message_id));
    if (!message) throw badRequest(`message to ${verb} not found`);
    return message;
  }

  #edit(params) {
    const words = params.rich_message ? readRichMessage(params.rich_message) : readText(params);
    const content = { ...words, buttons: readButtons(params) };
    const message = this.#find(params, 'edit');
    if (message.file) throw malformed('there is no text in the message to edit');
    const look = ({ text, html, buttons }) => JSON.stringify([html ?? text, buttons]);
    if (look(content) === look(message)) {
      throw badRequest('message is not modified: specified new message content and reply markup are exactly the same');
    }
    Object.assign(message, content, { edits: message.edits + 1 });
    const record = this.records.get(message);
    record.shown = [...content.buttons, ...record.shown];
    record.wire = { ...record.wire, text: content.text };
    return record.wire;
  }
}

function refuseUntil(time) {
  const seconds = Math.ceil((time - Date.now()) / 1000);
  if (seconds <= 0) return;
  throw new Refusal(429, `Too Many Requests: retry after ${seconds}`, { parameters: { retry_after: seconds } });
}
