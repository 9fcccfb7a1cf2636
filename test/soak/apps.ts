// Telegram and Slack as an owner uses them. In both, a message is `{ id, chat, text, silent, buttons }`, and ids grow.

function after(messages, id, idOf) {
  return messages.slice(messages.findLastIndex((message) => idOf(message) <= id) + 1);
}

export class TelegramApp {
  constructor(readonly fake) {}

  get newestId() {
    return this.fake.lastMessageId;
  }

  chatOf(user) {
    return user;
  }

  since(id) {
    return after(this.fake.messages, id, (message) => message.id);
  }

  say(from, text) {
    return this.fake.say(text, { from }).id;
  }

  press(from, message, label) {
    this.fake.press(message, label, { from });
  }

  act() {}
}

const idOf = ({ ts }) => Number(ts.replace('.', ''));

export class SlackApp {
  #views = new Map();
  #presses = [];

  constructor(readonly fake) {}

  get newestId() {
    return idOf({ ts: this.fake.nextTs() });
  }

  chatOf(user) {
    return this.fake.dmWith(user);
  }

  since(id) {
    return after(this.fake.messages, id, idOf).map((message) => this.viewOf(message));
  }

  say(from, text) {
    return idOf(this.fake.say(text.replace(/^\//, '!'), { from }));
  }

  press(from, { original, buttons }, label) {
    const { value } = buttons.find(({ text }) => text === label);
    this.#presses.push({ send: () => this.fake.press(original, value, { from }) });
  }

  /** Slack shows an error for a press that is not acknowledged, and the person presses again. */
  act() {
    const { sockets } = this.fake.socket;
    this.#presses = this.#presses.filter(({ envelope }) => !envelope?.acked);
    for (const press of this.#presses)
      if (sockets.size > 0 && !sockets.has(press.envelope?.socket)) press.envelope = press.send();
  }

  /** It keeps the buttons that it first had, as a phone's copy can. */
  viewOf(original) {
    const view = this.#views.get(original) ?? {
      original,
      id: idOf(original),
      chat: original.channel,
      receipt: `${original.channel}:${original.ts}`,
      buttons: original.buttons.map(({ label, value }) => ({ text: label, value })),
      get text() {
        return original.text;
      },
      /** Every message rings here, but a preview lacks the last word of its reply, and so the full stop. */
      get silent() {
        return !/^.*\./.test(original.text);
      },
    };
    this.#views.set(original, view);
    return view;
  }
}
