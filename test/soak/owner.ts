// One person in a chat of their own. No wait has a deadline: the soak reports what is still awaited at its end.
import { dice } from './dice.ts';
import { answeredBy, commandOn, NEW_SESSION, SET_ASIDE } from './reading.ts';

export class Owner {
  /** The tasks and each `/new`, as `{ id, chat, text }`. */
  said = [];
  /** The id of the newest message at each kill. */
  kills = [];
  /** Each as `{ what, probe, resolve }`. */
  waits = [];
  #readTo = 0;

  constructor(
    private crowd,
    readonly app,
    readonly user,
    seed,
  ) {
    this.chat = app.chatOf(user);
    this.dice = dice(seed, user);
  }

  /** Reads what is new, presses what is due, and goes on where a wait is over. */
  act() {
    for (const message of this.since(this.#readTo)) {
      this.#readTo = message.id;
      this.#read(message);
    }
    this.waits = this.waits.filter(({ probe, resolve }) => {
      const found = probe();
      if (found) resolve(found);
      return !found;
    });
  }

  since(id) {
    return this.app.since(id).filter(({ chat }) => chat === this.chat);
  }

  until(what, probe) {
    return new Promise((resolve) => this.waits.push({ what, probe, resolve }));
  }

  pause(mostMs) {
    const end = Date.now() + this.dice.between(0, mostMs);
    return this.until('a moment', () => Date.now() >= end);
  }

  /** Resolves to the first message after `id` that matches. */
  sees(pattern, id) {
    return this.until(pattern, () => this.since(id).find(({ text }) => pattern.test(text)));
  }

  say(text) {
    return this.app.say(this.user, text);
  }

  press(message, label) {
    this.app.press(this.user, message, label);
  }

  /** Sends a command, and resolves to its reply. It is sent again if the reply says to. */
  async command(text, pattern) {
    for (;;) {
      const reply = await this.sees(
        new RegExp(`${pattern.source}|still running\\. Wait|restarted before`),
        this.say(text),
      );
      if (pattern.test(reply.text)) return reply;
    }
  }

  /** `settings` are commands for the new session. */
  async renew(...settings) {
    await this.sees(new RegExp(NEW_SESSION), this.#record('/new'));
    for (const command of settings) this.say(command);
  }

  /** Resolves to false if the task was set aside. */
  async ask({ name }, moreWords = '') {
    const id = this.#record(name, moreWords);
    const ends = (message) => answeredBy(message).includes(name) || message.text.includes(SET_ASIDE);
    const { text } = await this.until(`the answer to ${name}`, () => this.since(id).find(ends));
    return !text.includes(SET_ASIDE);
  }

  #record(text, moreWords = '') {
    const id = this.say(`${text} ${moreWords}`.trim());
    this.said.push({ id, chat: this.chat, text });
    return id;
  }

  async #read(message) {
    const { crowd } = this;
    const label = ['Try again', 'Approve'].find((each) => message.buttons.some(({ text }) => text === each));
    if (!label) return;
    const file = commandOn(message);
    const command = label === 'Approve' && file && Object.assign(crowd.commands.get(file), { shown: true });
    await this.pause(400);
    if (label === 'Try again') crowd.retries++;
    if (!command) return this.press(message, label);
    if (!command.given) command.ranEarly = crowd.traceOf(file) !== undefined;
    command.given = true;
    this.press(message, command.verdict);
    if (this.dice.chance(0.1)) this.press(message, command.verdict);
  }
}
