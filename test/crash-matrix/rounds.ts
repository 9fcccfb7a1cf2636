// Plays a scenario again and again in one home, and kills the gateway at a later commit each time. The gateway that finishes
// one round is the one that dies in the next.
import { expect } from 'vitest';
import { dice } from '../soak/dice.ts';
import { integrityOf, receiptsOf, workLeft } from '../support/stored.ts';
import { eventually } from '../support/util.ts';

const PRELOAD = new URL('die-at-commit.mjs', import.meta.url);
const { SEED = '1', CRASH_ALL, CRASH_SIDE } = process.env;
const SIDE = CRASH_SIDE === 'after' ? 'after' : 'before';
const STEP = CRASH_ALL ? 1 : 6;
const PATIENCE_MS = 60_000;

class Round {
  died = false;
  #from;
  #receipts = [];
  #newestAtDeath = 0;
  #pressed = new Set();

  constructor(
    private world,
    /** It also makes the round's names unique. */
    readonly commit,
    public gateway,
  ) {
    this.#from = world.telegram.lastMessageId;
  }

  /** Commits are counted from here on. */
  async arm() {
    await this.settle();
    this.gateway.child.kill('SIGUSR2');
    await eventually('the count to begin', () => this.gateway.output.includes('COUNTING'), PATIENCE_MS);
  }

  /** Meanwhile it approves each card, and starts the gateway again when it has died. */
  until(what, probe) {
    const look = () => {
      this.#revive();
      for (const card of this.world.cards.filter((each) => !this.#pressed.has(each))) {
        this.#pressed.add(card);
        this.world.telegram.press(card, 'Approve');
      }
      return probe();
    };
    return eventually(what, look, PATIENCE_MS).catch((error) => {
      const chat = this.#shown(/./).map(({ text }) => `\n- ${text.slice(0, 300)}`);
      throw Object.assign(error, { message: `${error.message}. The chat shows:${chat.join('')}` });
    });
  }

  sees(pattern, from = this.#from) {
    return this.until(pattern, () => this.#shown(pattern).find(({ id }) => id > from));
  }

  /** Sends a command, and resolves to its reply. It is sent again if the reply says to. */
  async command(text, pattern) {
    const { id } = this.world.telegram.say(text);
    const reply = await this.sees(new RegExp(`${pattern.source}|restarted before`), id);
    return pattern.test(reply.text) ? reply : this.command(text, pattern);
  }

  async turn(...steps) {
    const task = this.world.ask(...steps);
    await this.sees(new RegExp(task.answer.replace('.', '\\.')));
    await this.settle();
    return task;
  }

  settle() {
    const { world } = this;
    const isUp = () => this.gateway.output.includes('"started"') && world.telegram.updates.polling;
    return this.until('the work to end', () => isUp() && workLeft(world) === 0);
  }

  /** Only a send that was in flight at the kill may show twice. */
  expectToldOnce(pattern) {
    const [first, ...repeats] = this.#shown(pattern);
    const wasInFlight = first?.id <= this.#newestAtDeath && !this.#receipts.includes(String(first.id));
    expect(first, String(pattern)).toBeDefined();
    expect(repeats.length, `repeats of ${pattern}`).toBeLessThanOrEqual(Number(wasInFlight));
  }

  #shown(pattern) {
    return this.world.telegram.messages.filter(({ id, text }) => id > this.#from && pattern.test(text));
  }

  #revive() {
    const { world, gateway } = this;
    if (!gateway.isGone) return;
    expect(gateway.output).toContain('DIED AT COMMIT');
    expect(gateway.output).not.toMatch(/"level":(50|"error")/);
    this.died = true;
    // Its last send may still be on its way.
    this.#newestAtDeath = world.telegram.lastMessageId + 1;
    this.#receipts = receiptsOf(world).map(({ messageId }) => messageId);
    this.gateway = startToDieAt(world, this.commit + STEP);
  }
}

function startToDieAt(world, commit) {
  const env = { NODE_OPTIONS: `--import=${PRELOAD}?commit=${commit}&side=${SIDE}&from=SIGUSR2` };
  const gateway = world.spawn(['start'], { env });
  void gateway.exited.then(() => Object.assign(gateway, { isGone: true }));
  return gateway;
}

/** `play(round)` begins in a new session. The last round is the one that ends before its commit, and so has no kill. */
export async function crashThroughout(world, play) {
  let commit = dice(SEED, expect.getState().currentTestName).between(1, STEP);
  let gateway = startToDieAt(world, commit);
  for (let died = true; died; commit += STEP) {
    const round = new Round(world, commit, gateway);
    try {
      await round.command('/new', /New session/);
      await play(round);
      await round.settle();
    } catch (error) {
      throw Object.assign(error, { message: `Killed ${SIDE} commit ${commit}: ${error.message}` });
    }
    gateway.output = '';
    ({ died, gateway } = round);
    if (!died) expect(commit, 'commits that were seen').toBeGreaterThan(STEP);
    if (!died && CRASH_ALL) process.stdout.write(`${expect.getState().currentTestName}: ${commit - 1} kills\n`);
  }
  expect(integrityOf(world)).toBe('ok');
}
