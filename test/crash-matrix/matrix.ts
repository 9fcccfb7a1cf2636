// One turn with an approval, a batch edit, a subtask and a notice, killed at each of its commits in turn.
// Timing can add or reorder a commit, so every check here holds wherever the kill lands.
import { readdirSync } from 'node:fs';
import { expect } from 'vitest';
import { call, userText } from '../fakes/anthropic.ts';
import { FakeRobot } from '../fakes/robots.ts';
import { bash, delegating } from '../journeys/kit.ts';
import { World } from '../support/gateway.ts';
import { hasOpenBatch, integrityOf, receiptsOf, workLeft } from '../support/stored.ts';
import { eventually } from '../support/util.ts';

const PRELOAD = new URL('die-at-commit.mjs', import.meta.url);
/** Just before a commit, a command may have run or a message gone, and the database does not know. */
const SIDE = process.env.CRASH_SIDE === 'after' ? 'after' : 'before';
const BATCH = ['a.txt', 'b.txt'];
/** Each card is known by a file that its call changes, which holds this until then. */
const UNTOUCHED = { 'main.log': undefined, 'a.txt': 'old\n', 'part.log': undefined };
const PATIENCE_MS = 60_000;

const isWarning = ({ text }) => text.includes('Outcome unknown');

class Run {
  #pressed = new Set();
  #approved = new Set();

  constructor(
    private world,
    private robot,
  ) {
    for (const name of BATCH) world.write(name, 'old\n');
    // Made twice, this edit would show twice.
    const edits = BATCH.map((path) => ({ path, old_text: 'old', new_text: 'old, new' }));
    this.part = world.task(bash('echo ran >> part.log'));
    this.task = world.ask(
      ['First a command.', bash('echo ran >> main.log')],
      ['Then the edits.', call('edit_files', { edits })],
      ['Last a subtask.', delegating({ ...this.part, title: 'A part' })],
    );
  }

  static async create() {
    const robot = await FakeRobot.start('wecom');
    const notify = { when: 'always', targets: { team: robot.target } };
    return new Run(await World.create({ notify, approval: { deferSeconds: 3600 } }), robot);
  }

  /** Returns whether the gateway got as far as that commit. */
  async crashAt(commit) {
    const died = await this.#live({ NODE_OPTIONS: `--import=${PRELOAD}?commit=${commit}&side=${SIDE}` });
    const hasSpoken = this.world.telegram.messages.length > 0;
    const receipts = hasSpoken ? receiptsOf(this.world) : [];
    const cutTheBatch = hasSpoken && hasOpenBatch(this.world);
    if (died) await this.#live();
    this.#checkEffects(cutTheBatch);
    this.#checkChat(died, receipts);
    this.#checkNotice(died, receipts);
    expect(this.world.model.refusals).toEqual([]);
    expect(integrityOf(this.world)).toBe('ok');
    return died;
  }

  /** Runs a gateway until it has finished the turn, or dies at its commit. Returns whether it did that. */
  async #live(env?) {
    const { world, robot } = this;
    const gateway = world.spawn(['start'], { env });
    const isOver = () => {
      if (gateway.child.signalCode || gateway.child.exitCode !== null) return true;
      this.#approveCards();
      return robot.messages.length > 0 && workLeft(world) === 0;
    };
    await eventually('the turn to end', isOver, PATIENCE_MS);
    gateway.child.kill('SIGKILL');
    await gateway.exited;
    expect(gateway.child.signalCode, gateway.output).toBe('SIGKILL');
    expect(gateway.output).not.toMatch(/"level":(50|"error")/);
    const died = gateway.output.includes('DIED AT COMMIT');
    gateway.output = '';
    return died;
  }

  #approveCards() {
    const { world } = this;
    for (const card of world.cards.filter((each) => !this.#pressed.has(each))) {
      const name = Object.keys(UNTOUCHED).find((each) => card.text.includes(each));
      if (!this.#approved.has(name)) expect(world.read(name), `${name} before its approval`).toBe(UNTOUCHED[name]);
      this.#approved.add(name);
      this.#pressed.add(card);
      world.telegram.press(card, 'Approve');
    }
  }

  #checkEffects(cutTheBatch) {
    const { world, task, part } = this;
    const [main, batch, delegated] = task.results;
    expect([...this.#approved]).toEqual(Object.keys(UNTOUCHED));
    // A command that was cut off may have got as far as opening its file.
    for (const [name, result] of Object.entries({ 'main.log': main, 'part.log': part.results[0] }))
      expect(isWarning(result) ? [undefined, '', 'ran\n'] : ['ran\n'], name).toContain(world.read(name));
    const [a, b] = BATCH.map((name) => world.read(name));
    expect(isWarning(batch) ? ['old\n', 'old, new\n'] : ['old, new\n']).toContain(a);
    expect(b, 'a batch is all or nothing').toBe(a);
    if (cutTheBatch) expect(a, 'a batch that was cut off is rolled back').toBe('old\n');
    const results = [main, batch, part.results[0]];
    for (const result of results) expect(result.failed, result.text).toBe(isWarning(result));
    expect(world.telegram.messages.some(isWarning), 'the person hears it too').toBe(results.some(isWarning));
    expect(readdirSync(world.project).filter((name) => !name.endsWith('.log'))).toEqual(BATCH);
    expect(delegated.text).toContain(part.answer);
    expect(userText(task.requests.at(-1)).split(task.words), 'the message is heard once').toHaveLength(2);
  }

  /** The line that must end the answer, from what the files hold. */
  #changeTotals() {
    const logs = ['main.log', 'part.log'].map((name) => this.world.read(name)).filter((text) => text !== undefined);
    const edited = BATCH.filter((name) => this.world.read(name) !== 'old\n').length;
    const added = logs.filter(Boolean).length + edited;
    return `${logs.length + edited} files, +${added} −${edited}`;
  }

  #checkChat(died, receipts) {
    const { messages } = this.world.telegram;
    const story = ['First a command.', 'main.log', 'Then the edits.', 'a.txt', 'Last a subtask.', 'part.log'];
    story.push(this.task.answer);
    const placeOf = (message) => story.findIndex((words) => message.text.includes(words)) + isWarning(message) / 2;
    const told = messages.filter((message) => placeOf(message) >= 0);
    const places = told.map(placeOf);
    expect(places, 'the order of the chat').toEqual(places.toSorted());
    expect([...new Set(places)].filter(Number.isInteger), 'what the chat shows').toEqual([...story.keys()]);
    const note = '📣 Notice to team, with the start of the answer.';
    // After a crash, the answer may have gone before its turn ended.
    const totals = this.#changeTotals();
    const endings = [`${this.task.answer}\n\n${note}\n${totals}`, ...(died ? [this.task.answer] : [])];
    expect(told.at(-1)).toMatchObject({ text: expect.toBeOneOf(endings), silent: false });
    expect(this.world.count(totals), 'the checkpoint holds what is on the disk').toBeGreaterThan(0);
    expect(this.world.count(note), 'the chat is told of the notice').toBeGreaterThan(0);

    const repeated = told.filter((_, at) => places[at] === places[at + 1]);
    expect(repeated.length, 'repeats').toBeLessThanOrEqual(Number(died));
    for (const { id, text } of repeated)
      expect(receipts, `"${text}" was not in flight`).not.toContainEqual({ chat: '1001', messageId: String(id) });
  }

  #checkNotice(died, receipts) {
    const mayRepeat = died && !receipts.some(({ chat }) => chat === 'team');
    expect(mayRepeat ? [1, 2] : [1], 'notices').toContain(this.robot.messages.length);
    for (const { text } of this.robot.messages) expect(text).toContain(this.task.answer);
  }
}

/** Goes on until a run ends without reaching its commit. */
export async function crashAtEveryOtherCommit(first) {
  for (let commit = first; ; commit += 2) {
    const run = await Run.create();
    const died = await run.crashAt(commit).catch((error) => {
      throw Object.assign(error, { message: `Killed ${SIDE} commit ${commit}: ${error.message}` });
    });
    if (!died) return expect(commit, 'commits that were seen').toBeGreaterThan(30);
  }
}
