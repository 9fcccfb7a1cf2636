// Seeded kill -9s of the built gateway under load. The suite makes a few, and `npm run soak` a thousand.
import { cpSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FakeAgent } from '../fakes/acp.ts';
import { startMcpOAuth } from '../fakes/mcp-oauth.ts';
import { FakeSlack } from '../fakes/slack.ts';
import { World } from '../support/gateway.ts';
import { integrityOf, workLeft } from '../support/stored.ts';
import { eventually, sleep } from '../support/util.ts';
import { SlackApp, TelegramApp } from './apps.ts';
import { Audit } from './audit.ts';
import { Crowd } from './crowd.ts';
import { dice } from './dice.ts';
import { chatting, forgetting, signingIn, startingJobs, undoing, usingEngine, watching } from './habits.ts';
import { Weather } from './weather.ts';

const { SEED = '1', SOAK_KILLS, SOAK_MINUTES } = process.env;
const KILLS = Number(SOAK_KILLS ?? 10);
const STOP_AT = Date.now() + Number(SOAK_MINUTES ?? Number.POSITIVE_INFINITY) * 60_000;
const RECENT_COMMANDS = 50;
const LULL_MS = 600;
/** For a gateway that does nothing at all. One that is only slow is waited for. */
const PATIENCE_MS = 120_000;
const ON_SLACK = ['U0OWNER01', 'U0OWNER02', 'U0OWNER03'];

const tell = (line) => SOAK_KILLS && process.stdout.write(`${line}\n`);

class Soak {
  kills = 0;
  /** How many kills found each of these under way. */
  cutOff = { start: 0, request: 0, send: 0, command: 0, card: 0, anyWork: 0 };
  breaches = [];
  #dice = dice(SEED, 'kills');
  #traced = new Set();

  constructor(
    readonly world,
    readonly crowd,
    readonly weather,
  ) {}

  static async create() {
    const [slack, agent, mcp] = await Promise.all([FakeSlack.start(), FakeAgent.start(), startMcpOAuth()]);
    // A removal that was in flight at a kill is made again.
    slack.expected.push('chat.delete: message_not_found');
    const habits = [
      undoing,
      undoing,
      startingJobs,
      startingJobs,
      watching,
      forgetting,
      usingEngine(agent),
      signingIn(mcp),
    ];
    habits.push(...Array(9).fill(chatting));
    const onTelegram = habits.map((_, at) => 1001 + at);
    const world = await World.create({
      channels: { telegram: { allowFrom: onTelegram }, slack: { ...slack.config, allowFrom: ON_SLACK } },
      engines: { fake: { ...agent.config, asksFirst: true } },
      mcp: { servers: { s: mcp.config } },
      limits: { dayUsd: 1e6 },
    });
    for (const name of ['note', '../runs/note', '../jobs/note']) world.write(name, 'Something to read.');
    const [telegramApp, slackApp] = [new TelegramApp(world.telegram), new SlackApp(slack)];
    const crowd = new Crowd(world, SEED);
    for (const [at, user] of onTelegram.entries()) crowd.join(telegramApp, user, habits[at]);
    for (const user of ON_SLACK) crowd.join(slackApp, user, chatting);
    return new Soak(world, crowd, new Weather(world, slackApp, SEED));
  }

  /** One life of the gateway, from its start to its kill. */
  async live() {
    const { world, weather, crowd } = this;
    const { between, chance } = this.#dice;
    const [isEarly, earlyMs, calls] = [chance(0.05), between(0, 400), between(5, 80)];
    // The first request waits for the SDK to load. If most lives ended before it, most tasks would be set aside.
    const fromRequest = chance(0.75);
    // A command is brief, and on a slow machine few kills would meet one by chance.
    const inCommand = chance(0.3);
    // In the other lives, few commands finish and an engine hardly starts.
    const longerMs = chance(0.25) ? between(1000, 3000) : 0;
    weather.change();
    const gateway = world.spawn(['start']);
    if (isEarly) await sleep(earlyMs);
    else {
      await this.#untilCalls(gateway, calls, fromRequest, inCommand);
      await sleep(longerMs);
    }

    const found = {
      start: !gateway.output.includes('"started"'),
      request: weather.openRequests > 0,
      send: weather.openSends > 0,
      card: [...crowd.commands.values()].some(({ shown, given }) => shown && !given),
    };
    gateway.child.kill('SIGKILL');
    await gateway.exited;
    if (gateway.child.signalCode !== 'SIGKILL') this.breaches.push(`It died by itself: ${gateway.output.slice(-2000)}`);
    await weather.afterKill();
    crowd.afterKill();
    found.command = this.#isInCommand();
    for (const file of [...crowd.commands.keys()].slice(-RECENT_COMMANDS))
      if (crowd.traceOf(file)) this.#traced.add(file);
    found.anyWork = found.request || found.send || found.command;
    for (const [what, was] of Object.entries(found)) this.cutOff[what] += Number(was);
    this.kills++;
    gateway.output = '';
  }

  /** With no more faults or new tasks, a last gateway finishes what is left. */
  async drain() {
    const { world, weather, crowd } = this;
    weather.clear();
    crowd.asking = false;
    const gateway = world.spawn(['start']);
    const isQuiet = () => crowd.isContent && world.telegram.updates.polling && workLeft(world) === 0;
    let [newest, seenAt] = [0, Date.now()];
    while (!isQuiet() && Date.now() - seenAt < PATIENCE_MS) {
      await sleep(100);
      if (world.telegram.lastMessageId > newest) [newest, seenAt] = [world.telegram.lastMessageId, Date.now()];
    }
    if (workLeft(world) > 0) this.breaches.push('The work did not drain');
    for (const { chat, waits } of crowd.owners)
      for (const { what } of waits) this.breaches.push(`Chat ${chat} still waits for ${what}`);
    gateway.child.kill('SIGTERM');
    await gateway.exited;
  }

  async #untilCalls({ child }, calls, fromRequest, inCommand) {
    const { weather, world } = this;
    const began = Date.now();
    let [from, seen, seenAt, startMs] = [weather.calls, weather.calls, undefined, undefined];
    const isDue = () => {
      const hasAsked = world.model.requests.length > 0;
      if (weather.calls > seen) [seen, seenAt, startMs] = [weather.calls, Date.now(), startMs ?? Date.now() - began];
      if (fromRequest && !hasAsked) from = seen;
      // A gateway that is backing off is not waited for. Its start shows how slow the machine is.
      const isLull = Date.now() - seenAt > Math.max(LULL_MS, startMs * (hasAsked ? 0.5 : 3));
      const isEnough = inCommand ? this.#isInCommand() || seen >= from + 2 * calls : seen >= from + calls;
      return isEnough || isLull || child.exitCode !== null;
    };
    await eventually('the gateway to get to work', isDue, PATIENCE_MS);
  }

  /** Whether a command that has begun in this life has yet to end. */
  #isInCommand() {
    const { commands } = this.crowd;
    return [...commands.keys()]
      .slice(-RECENT_COMMANDS)
      .filter((file) => commands.get(file).given && !this.#traced.has(file))
      .some((file) => this.crowd.traceOf(file) === 'began\n');
  }
}

/** Timing is not seeded, so a breach may not come again. This keeps the database and the chats. */
function keepEvidence({ home }, { owners }) {
  const folder = mkdtempSync(join(tmpdir(), 'nodgate-soak-'));
  cpSync(join(home, 'nodgate.db'), join(folder, 'nodgate.db'));
  const lines = owners
    .flatMap((owner) => [...owner.said, ...owner.since(0)].sort((a, b) => a.id - b.id))
    .map(({ chat, id, text, buttons }) => `${chat} ${id} ${buttons ? '<' : '>'} ${JSON.stringify(text)}\n`);
  writeFileSync(join(folder, 'chats.txt'), lines.join(''));
  console.error(`The database and the chats are kept in ${folder}`);
}

test(`${KILLS} kills under load from 20 chats lose nothing, with seed ${SEED}`, {
  timeout: 0,
}, async () => {
  const began = Date.now();
  const soak = await Soak.create();
  const { world, crowd, weather, cutOff } = soak;
  const people = setInterval(() => crowd.act(), 20);
  let told = 0;
  try {
    while (soak.kills < KILLS && Date.now() < STOP_AT) {
      await soak.live();
      if (soak.kills % 25 === 0) tell(`${soak.kills} kills, ${crowd.sent} messages`);
      for (const breach of crowd.breaches.slice(told)) tell(`BREACH ${breach}`);
      told = crowd.breaches.length;
    }
    await soak.drain();
  } finally {
    clearInterval(people);
  }

  const { breaches, messages, commands, repeats } = new Audit(crowd, weather);
  const integrity = integrityOf(world);
  const report = {
    seed: SEED,
    kills: soak.kills,
    seconds: Math.round((Date.now() - began) / 1000),
    cutOff,
    faults: weather.faults,
    messages: { sent: crowd.sent, ...messages },
    slackMessages: crowd.owners.filter(({ user }) => ON_SLACK.includes(user)).flatMap(({ said }) => said).length,
    commands,
    ...crowd.counts,
    triedAgain: crowd.retries,
    repeats,
    refusals: world.model.refusals.length + world.telegram.refusals.length,
    integrity,
  };
  for (const [name, value] of Object.entries(report)) tell(`${name.padEnd(15)}${JSON.stringify(value)}`);
  breaches.push(...soak.breaches, ...crowd.breaches);
  if (breaches.length > 0) keepEvidence(world, crowd);
  expect(breaches, `breaches with seed ${SEED}`).toEqual([]);
  expect(integrity).toBe('ok');
  expect(messages.answered).toBeGreaterThan(0);
  expect(commands.ranOnce).toBeGreaterThan(0);
});
