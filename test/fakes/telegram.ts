// A strict Telegram on loopback, and the people who use it. The bot's privacy mode is off.
import { expect, onTestFinished } from 'vitest';
import { eventually, listen } from '../support/util.ts';
import { TelegramServer } from './telegram-server.ts';

const fits = (text, wanted) => (typeof wanted === 'string' ? text.includes(wanted) : wanted.test(text));

function person(id, name = `User ${id}`, language) {
  return { id, is_bot: false, first_name: name, language_code: language };
}

/** The mentions and commands that Telegram marks by itself. */
function entitiesIn(text) {
  return [...text.matchAll(/(?<![\w/])(?:@\w{4,}|\/\w+(?:@\w+)?(?![\w/]))/g)].map(({ 0: found, index }) => ({
    type: found.startsWith('@') ? 'mention' : 'bot_command',
    offset: index,
    length: found.length,
  }));
}

export class FakeTelegram extends TelegramServer {
  url;
  #people = new Map();

  /** Closes with the test, and fails it if a malformed call is left in `refusals`. */
  static async start() {
    const telegram = new FakeTelegram();
    onTestFinished(() => expect(telegram.refusals, 'calls that Telegram refused as malformed').toEqual([]));
    telegram.url = (await listen((request, body, response) => telegram.serve(request, body, response))).url;
    return telegram;
  }

  /** Someone writes. Negative chats are supergroups, `date` is in ms, and `extra` adds raw fields. */
  say(words, options = {}) {
    const { from = 1001, chat = from, thread, replyTo, mention, date, album, photo, document, voice } = options;
    const known = this.#people.get(from);
    const sender = person(from, options.name ?? known?.first_name, options.language ?? known?.language_code);
    const text = mention ? `@${this.bot.username} ${words ?? ''}`.trim() : words;
    const [textField, entitiesField] =
      photo || document || voice ? ['caption', 'caption_entities'] : ['text', 'entities'];
    const wire = {
      ...this.envelope(sender, chat, thread, date),
      ...(text && { [textField]: text, [entitiesField]: entitiesIn(text) }),
      ...(album && { media_group_id: String(album) }),
      ...(photo && { photo: this.photoSizes(photo) }),
      ...(document && { document: { ...this.stored(document.data), file_name: document.name } }),
      ...(voice && { voice: { ...this.stored(voice === true ? 'OggS' : voice), duration: 2, mime_type: 'audio/ogg' } }),
      ...options.extra,
    };
    if (replyTo) wire.reply_to_message = { ...this.records.get(replyTo).wire, reply_to_message: undefined };
    else if (thread) {
      // In a topic, whatever answers nothing else answers the message that opened the topic.
      const opening = { message_id: thread, date: wire.date, from: this.bot, chat: wire.chat };
      wire.reply_to_message = { ...opening, forum_topic_created: { name: 'Topic' } };
    }
    this.#people.set(from, sender);
    this.chats.set(chat, (this.chats.get(chat) ?? new Set()).add(thread));
    this.blocked.delete(chat);
    const message = { id: wire.message_id, chat, thread, text };
    this.records.set(message, { wire, update: this.updates.push({ message: wire }) });
    return message;
  }

  /** The sender edits a message's text. */
  edit(message, text) {
    const { wire } = this.records.get(message);
    const edited_message = { ...wire, text, entities: entitiesIn(text), edit_date: Math.floor(Date.now() / 1000) };
    const edit = {};
    this.records.set(edit, { update: this.updates.push({ edited_message }) });
    return edit;
  }

  /** Presses any button that the message has ever shown: a phone's copy can be out of date. */
  press(message, label, { from = 1001 } = {}) {
    const { wire, shown } = this.records.get(message);
    const button = shown.find(({ text }) => text === label) ?? shown.find(({ text }) => fits(text, label));
    if (!button) throw new Error(`No button ${label} among: ${shown.map(({ text }) => text).join(', ')}`);
    const press = { id: String(9000 + this.presses.size), at: Date.now(), answered: false, toast: undefined };
    const sender = this.#people.get(from) ?? person(from);
    const query = { id: press.id, from: sender, chat_instance: '1', message: wire, data: button.callback_data };
    this.presses.set(press.id, press);
    this.records.set(press, { update: this.updates.push({ callback_query: query }) });
    return press;
  }

  /** Presses a draft's Stop button. */
  stop({ chat, thread, id, canStop }) {
    if (!canStop) throw new Error('The draft has no Stop button');
    const stopped = { chat: { id: chat, type: 'private', first_name: 'A' }, message_thread_id: thread, draft_id: id };
    this.updates.push({ stopped_message_generation: stopped });
  }

  /** Opens a topic in the owner's private chat. Without `name`, the app makes one up. */
  openTopic(thread, name) {
    this.hasTopics = true;
    this.topics.set(thread, name ?? 'New chat');
    const forum_topic_created = { name: this.topics.get(thread), is_name_implicit: name ? undefined : true };
    this.say(undefined, { thread, extra: { forum_topic_created } });
  }

  renameTopic(thread, name) {
    this.topics.set(thread, name);
    this.say(undefined, { thread, extra: { forum_topic_edited: { name } } });
  }

  /** Offers the update of a message or press again, even if it was confirmed. */
  redeliver(message) {
    this.updates.repeat(this.records.get(message).update);
  }

  confirmed(message) {
    return this.updates.confirmed(this.records.get(message).update);
  }

  /** Turns a group into a supergroup, which has a new id. */
  migrate(chat, to) {
    this.migrated.set(chat, to);
    this.chats.set(to, new Set());
  }

  /** Waits for a message of the bot's that holds this text. */
  sees(wanted, { chat } = {}) {
    return this.waitFor(`the bot to say ${wanted}`, (said) => said.find(({ text }) => fits(text, wanted)), chat);
  }

  /** `probe` is given the bot's messages, and a failure lists them. */
  async waitFor(what, probe, chat) {
    const inChat = () => this.messages.filter((message) => chat === undefined || message.chat === Number(chat));
    try {
      return await eventually(what, () => probe(inChat()));
    } catch (error) {
      const said = inChat().map(({ text, file }) => `\n- ${file?.name ?? text.slice(0, 300)}`);
      throw new Error(`${error.message}. It said:${said.join('') || ' nothing'}`);
    }
  }

  async polling() {
    await eventually('a pending getUpdates', () => this.updates.polling);
  }
}
