// Small moves that many journeys make.
import sharp from 'sharp';
import { call } from '../fakes/anthropic.ts';
import { FakeOpenAI } from '../fakes/openai.ts';
import { eventually } from '../support/util.ts';

export const FULL_AUTO = { defaults: { mode: 'full-auto' } };

const hoursPastNoon = new Date().getUTCHours() - 12;
/** A time zone in which the day will not end during a test. */
export const AT_NOON = { timezone: `Etc/GMT${hoursPastNoon < 0 ? '' : '+'}${hoursPastNoon}` };

export const bash = (command) => call('run_bash', { command });

export const picture = (background) =>
  sharp({ create: { width: 40, height: 30, channels: 3, background } })
    .jpeg()
    .toBuffer();

/** A model step that keeps its `reply` back until `release()`. `reached()` waits for its request. */
export function held(reply) {
  let asked = false;
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const step = () => {
    asked = true;
    return released.then(() => reply);
  };
  return Object.assign(step, { release, reached: () => eventually('the held request', () => asked) });
}

/** Lets `run`, which was spawned with a piped stdin, be typed into and read. */
export function terminalOf(run) {
  return Object.assign(run, {
    /** Types a line, waits for `wanted` among what is printed afterwards, and returns all of that. */
    async type(line, wanted) {
      const from = run.output.length;
      run.child.stdin.write(`${line}\n`);
      await eventually(`the terminal to show ${wanted}`, () => run.output.includes(wanted, from));
      return run.output.slice(from);
    },
  });
}

export async function joinChat(machine) {
  await eventually('the terminal channel', () => /"terminal".*"receiving"/.test(machine.log));
  return terminalOf(machine.spawn(['chat'], { stdin: 'pipe' }));
}

export const labelsOf = (message) => message.buttons.map(({ text }) => text);

/** Starts a fake of each vendor, and makes it a provider of that name. */
export async function addVendors(world, ...names) {
  const fakes = await Promise.all(names.map((name) => FakeOpenAI.start(name)));
  const sections = fakes.map(({ apiKey, url }, at) => [names[at], { apiKey, baseUrl: url }]);
  world.configure({ providers: Object.fromEntries(sections) });
  return fakes;
}

/** A call that hands each scripted task to a subtask. */
export const delegating = (...tasks) =>
  call('delegate', { tasks: tasks.map(({ words, title, agent }) => ({ task: words, title, agent })) });

/** The owner asks for something else while a card is open, and the model's question is then the chat's last message. */
export async function movedOn(world) {
  world.model.script('and convert the recipe', 'Shall I use metric units?');
  world.telegram.say('and convert the recipe');
  await world.telegram.sees('Shall I use metric units?');
  await world.sendsRecorded();
}
