// Twenty owners, each with a habit, and what the model does for them.
import { call, userText } from '../fakes/anthropic.ts';
import { dice } from './dice.ts';
import { Owner } from './owner.ts';
import { tasksIn } from './reading.ts';

export class Crowd {
  owners = [];
  /** By the file that each command writes: the owner's `verdict`, whether it was `given`, and if it `ranEarly`. */
  commands = new Map();
  /** What the habits count. */
  counts = {
    undos: { exact: 0, exactAfterUndoAll: 0 },
    jobs: { reported: 0, cutOffAtStart: 0 },
    watches: { changesTold: 0 },
    engineTasks: { answered: 0, setAside: 0 },
    forgotten: { erased: 0 },
    oauth: { signedIn: 0, refreshed: 0, codeLostInFlight: 0, refreshLostInFlight: 0 },
  };
  breaches = [];
  retries = 0;
  asking = true;
  #active = 0;
  #scripts = [];
  #serial = 0;
  #tasks = 0;
  #dice;

  constructor(
    readonly world,
    private seed,
  ) {
    this.#dice = dice(seed, 'crowd');
  }

  get isContent() {
    return this.#active === 0 && this.owners.every(({ waits }) => waits.length === 0);
  }

  get sent() {
    return this.owners.reduce((sum, { said }) => sum + said.length, 0);
  }

  /** `habit(owner, crowd)` goes on for as long as the crowd is `asking`. */
  join(app, user, habit) {
    const owner = new Owner(this, app, user, this.seed);
    this.owners.push(owner);
    this.#active++;
    void habit(owner, this)
      .catch((error) => this.breaches.push(`Chat ${owner.chat}: ${error.stack}`))
      .finally(() => this.#active--);
  }

  act() {
    for (const app of new Set(this.owners.map((owner) => owner.app))) app.act();
    for (const owner of this.owners) owner.act();
  }

  afterKill() {
    for (const { kills, app } of this.owners) kills.push(app.newestId);
    // The fakes keep every request, which a long run has no room for.
    for (const { requests } of [this.world.model, ...this.#scripts]) requests.length = 0;
    for (const { app } of this.owners) app.fake.calls.length = 0;
  }

  count(topic, outcome) {
    this.counts[topic][outcome]++;
  }

  taskName() {
    return `task-${this.#tasks++}`;
  }

  /** Scripts the model, which answers after `steps`. */
  task(...steps) {
    const name = this.taskName();
    return Object.assign(
      this.script(name, ...steps, (request) => this.#answer(request)),
      { name },
    );
  }

  script(words, ...steps) {
    const script = this.world.model.script(words, ...steps);
    this.#scripts.push(script);
    return script;
  }

  /** Numbered as they are made, which shows their order and tells a repeat from a second answer. */
  numbered(words) {
    return `Reply ${++this.#serial} ${words}.`;
  }

  reply(words, ...calls) {
    return { blocks: [this.numbered(words), ...calls], deltaGapMs: this.#dice.between(0, 20) };
  }

  /** A command that leaves a trace. That is outside the project, or each checkpoint would look at thousands of them. */
  commandLine() {
    const file = `runs/${this.commands.size}`;
    this.commands.set(file, { verdict: this.#dice.chance(0.75) ? 'Approve' : 'Deny', given: false });
    return `echo began >> ../${file}; sleep 0.3; echo ended >> ../${file}`;
  }

  command() {
    return call('run_bash', { command: this.commandLine() });
  }

  traceOf(file) {
    return this.world.read(`../${file}`);
  }

  /** Names each task that the history holds and has not answered, so a lost message stays unanswered. */
  #answer(request) {
    const done = tasksIn(JSON.stringify(request.messages.filter(({ role }) => role === 'assistant')));
    const open = new Set(tasksIn(userText(request)).filter((name) => !done.includes(name)));
    return this.reply(`answers ${[...open].join(' ')}`);
  }
}
