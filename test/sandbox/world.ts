// The built gateway in a trusted repository, with the real sandbox, as root or as an ordinary user.
import { execFileSync } from 'node:child_process';
import { copyFileSync } from 'node:fs';
import { call } from '../fakes/anthropic.ts';
import { commitProject, disguised } from '../journeys/trust-support.ts';
import { World } from '../support/gateway.ts';
import { needsSandbox } from '../support/programs.ts';
import { eventually } from '../support/util.ts';
import { installedForNobody, NOBODY } from './ordinary-user.ts';

const IS_ROOT = process.getuid() === 0;

export const USERS = ['root', 'an ordinary user'];

export const command = (line, more) => call('run_bash', { command: line, ...more });

/** One line that tries each of `attempts` in a shell of its own, and prints the names of those that succeed. */
function trying(attempts) {
  const lines = Object.entries(attempts).map(
    ([name, line]) => `(${line}\n) </dev/null &>/dev/null && echo "+ ${name}"`,
  );
  return disguised([...lines, 'echo tried all'].join('\n'));
}

export class SandboxWorld extends World {
  /** `prepare(world)` runs after `files` are committed, and before the gateway starts. */
  static async trusted(context, { user, files = { 'a.txt': 'one\n' }, config, prepare } = {}) {
    if (process.platform !== 'linux') context.skip('needs bubblewrap');
    if (user === 'root' && !IS_ROOT) context.skip('needs to be started by root');
    needsSandbox(context);
    const world = await SandboxWorld.create(config);
    // No test may look up a real name.
    for (const name of ['support/hosts.mjs', 'fakes/dns.mjs']) {
      world.write(`../.preload/${name}`, '');
      copyFileSync(new URL(`../${name}`, import.meta.url), world.path(`../.preload/${name}`));
    }
    world.env.NODE_OPTIONS = `--import=${world.path('../.preload/support/hosts.mjs')}`;
    // The gateway's commands inherit that, so they must be able to read it.
    const onPath = ['support', 'fakes'].map((name) => world.path(`../.preload/${name}`));
    if (user === USERS[1] && IS_ROOT) {
      const { bin, node, path } = installedForNobody();
      Object.assign(world, { bin, node, account: NOBODY });
      world.env.PATH = path;
    }
    world.env.PATH = [world.env.PATH.replace(/^.*node-gyp-bin:/, ''), ...onPath].join(':');
    commitProject(world, files);
    await prepare?.(world);
    world.handOver();
    await world.start();
    await world.trust();
    return world;
  }

  /** Makes all that the test has written the property of the gateway's user. */
  handOver() {
    const { uid, gid } = this.account;
    if (uid) execFileSync('chown', ['-hR', `${uid}:${gid}`, this.root]);
  }

  async trust() {
    const { text } = await this.reply('/trust');
    if (!text.includes('Trusted')) throw new Error(text);
  }

  /** The task's results. It throws if a card opens first. */
  async finished(task, deadlineMs = 90_000) {
    const isAnswered = () => {
      if (this.count(task.answer) > 0) return true;
      const card = this.cards.find((each) => !this.#answered.has(each.id));
      if (card) throw new Error(`A card was not expected: ${card.text}`);
    };
    await eventually(task.answer, isAnswered, deadlineMs);
    return task.results;
  }

  #answered = new Set();

  /** Waits for a new card that holds `text`, presses `label`, and returns what the card said. */
  async answer(text, label) {
    const isNew = (card) => !this.#answered.has(card.id) && card.text.includes(text);
    const card = await eventually(`a card with "${text}"`, () => this.cards.find(isNew), 60_000);
    const said = card.text;
    this.#answered.add(card.id);
    this.telegram.press(card, label);
    return said;
  }

  /** Runs a line that must need no card, and returns what the model is told. */
  async run(line, more) {
    return (await this.finished(this.ask(command(line, more))))[0].text;
  }

  async runWithFullAccess(line) {
    const task = this.ask(command(line, { full_access: true }));
    await this.answer('Full access', 'Approve');
    return (await this.finished(task))[0].text;
  }

  /** The names of the `attempts` that succeed. */
  async succeeding(attempts, { fullAccess = false } = {}) {
    const text = await (fullAccess ? this.runWithFullAccess(trying(attempts)) : this.run(trying(attempts)));
    if (!text.includes('tried all')) throw new Error(text);
    return [...text.matchAll(/^\+ (.*)/gm)].map(([, name]) => name);
  }
}
