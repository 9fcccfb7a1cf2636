// Twenty owners, each in a chat of their own, and what the model does for them.
import { call, userText } from '../fakes/anthropic.ts';
import { dice } from './dice.ts';

export const CHATS = Array.from({ length: 20 }, (_, at) => 1001 + at);
export const SET_ASIDE = 'the task was set aside';
export const NEW_SESSION = 'New session';

const KINDS = ['talk', 'talk', 'read', 'run', 'run', 'run twice', 'delegate'];
const TASKS_PER_SESSION = 6;

const tasksIn = (text) => [...text.matchAll(/task-\d+\b/g)].map(([name]) => name);

/** A streamed preview has an answer's words too, but does not ring. */
export const answeredBy = ({ text, silent }) => (!silent && text.includes('answers') ? tasksIn(text) : []);
export const commandOn = ({ text }) => /runs\/\d+/.exec(text)?.[0];

export class Crowd {
  /** All that was said: `{ id, chat, text }`. */
  said = [];
  /** By the file that each command writes: the owner's `verdict`, whether it was `given`, and if it `ranEarly`. */
  commands = new Map();
  retries = 0;
  asking = true;
  #chats;
  #scripts = [];
  #serial = 0;
  #readTo = 0;
  #taps = [];
  #dice;

  constructor(
    private world,
    seed,
  ) {
    this.#dice = dice(seed, 'crowd');
    this.#chats = new Map(CHATS.map((id) => [id, { id, dice: dice(seed, id), waiting: [], tasks: 0 }]));
    world.write('runs/note', 'Something to read.');
  }

  get isContent() {
    return this.#taps.length === 0 && [...this.#chats.values()].every(({ waiting }) => waiting.length === 0);
  }

  /** Everyone reads what is new, presses what they meant to, and perhaps writes. */
  act() {
    const { messages, lastMessageId } = this.world.telegram;
    const fresh = messages.slice(messages.findLastIndex(({ id }) => id <= this.#readTo) + 1);
    this.#readTo = lastMessageId;
    for (const message of fresh) this.#read(message);
    const due = this.#taps.filter(({ at }) => at <= Date.now());
    this.#taps = this.#taps.filter((tap) => !due.includes(tap));
    for (const { press } of due) press();
    if (this.asking) for (const chat of this.#chats.values()) this.#write(chat);
  }

  /** The fakes keep every request, which a long run has no room for. */
  forgetRequests() {
    for (const { requests } of [this.world.model, ...this.#scripts]) requests.length = 0;
    this.world.telegram.calls.length = 0;
  }

  #read(message) {
    const chat = this.#chats.get(message.chat);
    const settled = message.text.includes(NEW_SESSION) ? ['/new'] : answeredBy(message);
    chat.waiting = message.text.includes(SET_ASIDE) ? [] : chat.waiting.filter((text) => !settled.includes(text));
    const has = (label) => message.buttons.some(({ text }) => text === label);
    const press = (label) => this.world.telegram.press(message, label, { from: chat.id });
    const soon = (act) => this.#taps.push({ at: Date.now() + this.#dice.between(0, 400), press: act });
    if (has('Try again')) {
      this.retries++;
      soon(() => press('Try again'));
    } else if (has('Approve')) {
      const file = commandOn(message);
      const command = Object.assign(this.commands.get(file), { shown: true });
      soon(() => {
        if (!command.given) command.ranEarly = this.world.read(file) !== undefined;
        command.given = true;
        press(command.verdict);
        if (this.#dice.chance(0.1)) press(command.verdict);
      });
    }
  }

  #write(chat) {
    if (chat.waiting.length > 0 || !chat.dice.chance(0.2)) return;
    if (++chat.tasks % TASKS_PER_SESSION === 0) return this.#say(chat, '/new');
    this.#ask(chat);
    // Some write again without waiting, which joins the turn wherever it has got to.
    if (!chat.dice.chance(0.15)) return;
    chat.waiting.push('more');
    const press = () => {
      chat.waiting = chat.waiting.filter((text) => text !== 'more');
      this.#ask(chat);
    };
    this.#taps.push({ at: Date.now() + chat.dice.between(0, 600), press });
  }

  #say(chat, text) {
    chat.waiting.push(text);
    this.said.push(this.world.telegram.say(text, { from: chat.id }));
  }

  #ask(chat) {
    const name = `task-${this.said.length}`;
    const run = () => this.#reply('runs a command', this.#command());
    const steps = {
      talk: () => [],
      read: () => [() => this.#reply('reads', call('read_file', { path: 'runs/note' }))],
      run: () => [run],
      'run twice': () => [() => this.#reply('runs two', this.#command(), this.#command())],
      delegate: () => {
        // A late result quotes its call to the parent. The line break is escaped there, and so cues no script.
        const task = `Do this:\npart ${this.said.length}.`;
        this.#script(task, run, 'The part is done.');
        return [() => this.#reply('delegates', call('delegate', { tasks: [{ task, title: 'A part' }] }))];
      },
    }[chat.dice.pick(KINDS)]();
    this.#script(name, ...steps, (request) => this.#answer(request));
    this.#say(chat, name);
  }

  #script(words, ...steps) {
    this.#scripts.push(this.world.model.script(words, ...steps));
  }

  /** Names each task that the history holds and has not answered, so a lost message stays unanswered. */
  #answer(request) {
    const done = tasksIn(JSON.stringify(request.messages.filter(({ role }) => role === 'assistant')));
    const open = new Set(tasksIn(userText(request)).filter((name) => !done.includes(name)));
    return this.#reply(`answers ${[...open].join(' ')}`);
  }

  /** Numbered as they are made, which shows their order and tells a repeat from a second answer. */
  #reply(words, ...calls) {
    return { blocks: [`Reply ${++this.#serial} ${words}`, ...calls], deltaGapMs: this.#dice.between(0, 20) };
  }

  #command() {
    const file = `runs/${this.commands.size}`;
    this.commands.set(file, { verdict: this.#dice.chance(0.75) ? 'Approve' : 'Deny', given: false });
    return call('run_bash', { command: `echo began >> ${file}; sleep 0.3; echo ended >> ${file}` });
  }
}
