// The built gateway as a real process, in a home of its own, between a fake Telegram and a fake model.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { inject, onTestFailed, onTestFinished } from 'vitest';
import { call, FakeAnthropic } from '../fakes/anthropic.ts';
import { FakeTelegram } from '../fakes/telegram.ts';
import { stopJobs } from './processes.ts';
import { receiptsOf, sendsDue } from './stored.ts';
import { eventually, scratchFolder } from './util.ts';

export const OWNER = 1001;

export const BIN = resolve(process.env.NODGATE_BIN ?? 'dist/cli/main.js');

const IN_PROCESS_ONLY = inject('inProcessOnly');

/** The folder that holds all of the build but its entry. */
export const buildFolder = (bin = BIN) => resolve(bin, '../..', /"\.\.\/([\w-]+)\//.exec(readFileSync(bin, 'utf8'))[1]);

const isPlain = (value) => value?.constructor === Object;

function overlaid(base, changes) {
  if (!isPlain(base) || !isPlain(changes)) return changes;
  const keys = new Set([...Object.keys(base), ...Object.keys(changes)]);
  return Object.fromEntries(
    [...keys].map((key) => [key, key in changes ? overlaid(base[key], changes[key]) : base[key]]),
  );
}

/** A user's machine: a home folder with a project in it, on which `nodgate` can be run. */
export class Machine {
  root = scratchFolder();
  home = join(this.root, '.nodgate');
  project = join(this.root, 'project');
  env = { PATH: process.env.PATH, HOME: this.root, NODGATE_HOME: this.home, LANG: 'C.UTF-8', TZ: 'UTC' };
  config = {};
  bin = BIN;
  node = process.execPath;
  /** The `uid` and `gid` that `nodgate` runs under, if they are not the test's own. */
  account = {};
  #gateway;

  constructor() {
    mkdirSync(this.project);
    onTestFinished(() => stopJobs(this.home));
  }

  /** Lays `changes` over the config, and saves it in one step. `undefined` removes a key. */
  configure(changes) {
    this.config = overlaid(this.config, changes);
    this.write(join(this.home, 'config.new'), JSON.stringify(this.config, null, 2));
    renameSync(join(this.home, 'config.new'), join(this.home, 'config.json'));
  }

  /** Runs `nodgate …args`. `exited` resolves to the exit code, and `output` grows with what it prints. */
  spawn(args, { stdin = 'ignore', env } = {}) {
    if (IN_PROCESS_ONLY) throw new Error('This starts a real process, so it belongs in a file named *.e2e.test.ts.');
    const child = spawn(this.node, [this.bin, ...args], {
      ...this.account,
      cwd: this.root,
      env: { ...this.env, ...env },
      stdio: [stdin, 'pipe', 'pipe'],
    });
    const run = { child, output: '', exited: once(child, 'close').then(([code]) => code) };
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text) => {
        run.output += text;
      });
    }
    onTestFailed(() => run.output && console.error(`nodgate ${args.join(' ')} printed:\n${run.output.slice(-3000)}`));
    onTestFinished(async () => {
      child.kill('SIGKILL');
      await run.exited;
    });
    return run;
  }

  /** For the next gateway, inside.test is this computer and no other name exists. Its `log` shows each lookup. */
  fakeDns() {
    this.env.NODE_OPTIONS = `--import=${new URL('hosts.mjs', import.meta.url)}`;
  }

  /** What the latest gateway has printed. */
  get log() {
    return this.#gateway.output;
  }

  get pid() {
    return this.#gateway.child.pid;
  }

  async start() {
    this.#gateway = this.spawn(['start']);
    await eventually('the gateway to start', () => {
      if (this.#gateway.child.exitCode !== null) throw new Error(`The gateway exited: ${this.log}`);
      return this.log.includes('"started"');
    });
  }

  /** Resolves to the exit code. */
  kill(signal = 'SIGKILL') {
    this.#gateway.child.kill(signal);
    return this.#gateway.exited;
  }

  async restart(signal) {
    await this.kill(signal);
    await this.start();
  }

  /** Relative names are in the project. */
  path(name) {
    return resolve(this.project, name);
  }

  write(name, content) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), content);
  }

  /** Nothing if the file does not exist. */
  read(name) {
    try {
      return readFileSync(this.path(name), 'utf8');
    } catch (error) {
      // Not checked beforehand: it can go at any moment, as a process's entry in /proc does.
      if (['ENOENT', 'ENOTDIR', 'ESRCH'].includes(error.code)) return undefined;
      throw error;
    }
  }
}

export class World extends Machine {
  telegram;
  model;
  #tasks = 0;

  /** Sets everything up, with `changes` laid over a working config. The gateway is not started. */
  static async create(changes = {}) {
    const world = new this();
    world.telegram = await FakeTelegram.start();
    world.model = await FakeAnthropic.start();
    world.configure({
      providers: { anthropic: { type: 'anthropic', apiKey: world.model.apiKey, baseUrl: world.model.url } },
      defaults: { workspace: world.project },
      channels: { telegram: { token: world.telegram.token, apiRoot: world.telegram.url, allowFrom: [OWNER] } },
    });
    world.configure(changes);
    return world;
  }

  static async start(changes) {
    // biome-ignore lint/complexity/noThisInStatic: a subclass makes one of its own kind
    const world = await this.create(changes);
    await world.start();
    return world;
  }

  /** The chat shows a message a moment before the gateway has recorded it as sent. */
  sendsRecorded() {
    return eventually('the sends to be recorded', () => sendsDue(this, 'telegram') === 0);
  }

  /** A send that a kill cuts off is made again, so this waits until there is none. `kill` does not. */
  async restart(signal) {
    await this.sendsRecorded();
    await super.restart(signal);
  }

  /** Scripts the model for a task. Saying `words` begins it, and after `steps` the model answers `answer`. */
  task(...steps) {
    const number = ++this.#tasks;
    const answer = `Answer ${number}.`;
    return Object.assign(this.model.script(`Task ${number}.`, ...steps, answer), { answer });
  }

  /** The owner asks for such a task. */
  ask(...steps) {
    const task = this.task(...steps);
    return Object.assign(task, { message: this.telegram.say(task.words) });
  }

  /** The same, to its answer. It also shows that all that was sent before has been dealt with. */
  async turn(...steps) {
    const task = this.ask(...steps);
    await this.telegram.sees(task.answer);
    return task;
  }

  /** A turn that someone else begins, or that begins in another chat. */
  async turnOf(who, ...steps) {
    const task = this.task(...steps);
    this.telegram.say(task.words, who);
    await this.telegram.sees(task.answer);
    return task;
  }

  /** Says something, and returns the next message that the bot sends to that chat. */
  reply(text, options) {
    const { id, chat } = this.telegram.say(text, options);
    return eventually(`a reply to ${text}`, () =>
      this.telegram.messages.find((each) => each.id > id && each.chat === chat),
    );
  }

  /** As an owner does it: on the card for an address that the agent made up after a look at the project. */
  async allowSite(host) {
    const task = this.ask(call('list_dir', {}), call('web_fetch', { url: `http://${host}/robots.txt` }));
    this.telegram.press(await this.card(host), 'Allow this site');
    await this.telegram.sees(task.answer);
  }

  /** The cards that still have their buttons. */
  get cards() {
    return this.telegram.messages.filter(({ buttons }) =>
      buttons.some(({ callback_data }) => callback_data.startsWith('/deny ')),
    );
  }

  /** Waits until the gateway too knows that it has arrived: before that, a typed answer is early and a kill doubles it. */
  card(text = '') {
    const isRecorded = ({ id }) => receiptsOf(this).some(({ messageId }) => messageId === String(id));
    return this.telegram.waitFor(`an open card with "${text}"`, () => {
      const card = this.cards.find((each) => each.text.includes(text));
      return card && isRecorded(card) && card;
    });
  }

  /** How many of the bot's messages hold this text. */
  count(text) {
    return this.telegram.messages.filter((message) => message.text.includes(text)).length;
  }
}

/** The code by which an open card can be answered. */
export function codeOf(card) {
  return card.buttons[0].callback_data.split(' ')[1];
}
