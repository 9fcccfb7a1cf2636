// Seeded kill -9s of the built gateway under load. The suite makes a few, and `npm run soak` a thousand.
import { cpSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { World } from '../support/gateway.ts';
import { integrityOf, workLeft } from '../support/stored.ts';
import { eventually, sleep } from '../support/util.ts';
import { Audit } from './audit.ts';
import { CHATS, Crowd } from './crowd.ts';
import { dice } from './dice.ts';
import { Weather } from './weather.ts';

const { SEED = '1', SOAK_KILLS, SOAK_MINUTES } = process.env;
const KILLS = Number(SOAK_KILLS ?? 10);
const STOP_AT = Date.now() + Number(SOAK_MINUTES ?? Number.POSITIVE_INFINITY) * 60_000;
const LULL_MS = 600;
const PATIENCE_MS = 90_000;

const tell = (line) => SOAK_KILLS && process.stdout.write(`${line}\n`);

class Soak {
  kills = 0;
  /** How many kills found each of these under way. */
  cutOff = { start: 0, request: 0, send: 0, command: 0, card: 0, anyWork: 0 };
  breaches = [];
  #dice = dice(SEED, 'kills');
  #traced = new Set();

  constructor(private world) {
    this.crowd = new Crowd(world, SEED);
    this.weather = new Weather(world, SEED);
  }

  /** One life of the gateway, from its start to its kill. */
  async live() {
    const { world, weather, crowd } = this;
    const { between, chance } = this.#dice;
    const [isEarly, earlyMs, calls] = [chance(0.05), between(0, 400), between(5, 80)];
    // The first request waits for the SDK to load. If most lives ended before it, most tasks would be set aside.
    const fromRequest = chance(0.75);
    weather.change();
    const gateway = world.spawn(['start']);
    if (isEarly) await sleep(earlyMs);
    else await this.#untilCalls(gateway, calls, fromRequest);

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
    found.command = this.#newlyCutCommands().length > 0;
    found.anyWork = found.request || found.send || found.command;
    for (const [what, was] of Object.entries(found)) this.cutOff[what] += Number(was);
    this.kills++;
    gateway.output = '';
    crowd.forgetRequests();
  }

  /** With no more faults or new tasks, a last gateway finishes what is left. */
  async drain() {
    const { world, weather, crowd } = this;
    weather.clear();
    crowd.asking = false;
    await world.start();
    const isQuiet = async () => {
      await sleep(50);
      if (workLeft(world) > 0) return false;
      crowd.act();
      return crowd.isContent && world.telegram.updates.polling && workLeft(world) === 0;
    };
    await eventually('the work to drain', isQuiet, PATIENCE_MS).catch((error) => this.breaches.push(error.message));
    await world.kill('SIGTERM');
  }

  async #untilCalls({ child }, calls, fromRequest) {
    const { weather, world } = this;
    const began = Date.now();
    let [from, seen, seenAt, startMs] = [weather.calls, weather.calls, undefined, undefined];
    const isDue = () => {
      const hasAsked = world.model.requests.length > 0;
      if (weather.calls > seen) [seen, seenAt, startMs] = [weather.calls, Date.now(), startMs ?? Date.now() - began];
      if (fromRequest && !hasAsked) from = seen;
      // A gateway that is backing off is not waited for. Its start shows how slow the machine is.
      const isLull = Date.now() - seenAt > Math.max(LULL_MS, startMs * (hasAsked ? 0.5 : 3));
      return seen >= from + calls || isLull || child.exitCode !== null;
    };
    await eventually('the gateway to get to work', isDue, PATIENCE_MS);
  }

  #newlyCutCommands() {
    const cut = [];
    for (const [file, { given }] of this.crowd.commands) {
      const trace = given && !this.#traced.has(file) && this.world.read(file);
      if (trace) this.#traced.add(file);
      if (trace === 'began\n') cut.push(file);
    }
    return cut;
  }
}

/** Timing is not seeded, so a breach may not come again. This keeps the database and the chats. */
function keepEvidence({ home, telegram }, { said }) {
  const folder = mkdtempSync(join(tmpdir(), 'nodgate-soak-'));
  cpSync(join(home, 'nodgate.db'), join(folder, 'nodgate.db'));
  const lines = [...said, ...telegram.messages]
    .sort((a, b) => a.chat - b.chat || a.id - b.id)
    .map(({ chat, id, text, buttons }) => `${chat} ${id} ${buttons ? '<' : '>'} ${JSON.stringify(text)}\n`);
  writeFileSync(join(folder, 'chats.txt'), lines.join(''));
  console.error(`The database and the chats are kept in ${folder}`);
}

test(`${KILLS} kills under load from ${CHATS.length} chats lose nothing, with seed ${SEED}`, {
  timeout: 0,
}, async () => {
  const began = Date.now();
  const world = await World.create({ channels: { telegram: { allowFrom: CHATS } }, limits: { dayUsd: 1e6 } });
  const soak = new Soak(world);
  const { crowd, weather, cutOff } = soak;
  const people = setInterval(() => crowd.act(), 20);
  try {
    while (soak.kills < KILLS && Date.now() < STOP_AT) {
      await soak.live();
      if (soak.kills % 25 === 0) tell(`${soak.kills} kills, ${crowd.said.length} messages`);
    }
    await soak.drain();
  } finally {
    clearInterval(people);
  }

  const { breaches, messages, commands, repeats } = new Audit(world, crowd, weather);
  const integrity = integrityOf(world);
  const report = {
    seed: SEED,
    kills: soak.kills,
    seconds: Math.round((Date.now() - began) / 1000),
    cutOff,
    faults: weather.faults,
    messages: { sent: crowd.said.length, ...messages },
    commands,
    triedAgain: crowd.retries,
    repeats,
    refusals: world.model.refusals.length + world.telegram.refusals.length,
    integrity,
  };
  for (const [name, value] of Object.entries(report)) tell(`${name.padEnd(11)}${JSON.stringify(value)}`);
  breaches.push(...soak.breaches);
  if (breaches.length > 0) keepEvidence(world, crowd);
  expect(breaches, `breaches with seed ${SEED}`).toEqual([]);
  expect(integrity).toBe('ok');
  expect(messages.answered).toBeGreaterThan(0);
  expect(commands.ranOnce).toBeGreaterThan(0);
});
