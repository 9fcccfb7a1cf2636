// Small moves that many journeys make.
import { call } from '../fakes/anthropic.ts';
import { eventually } from '../support/util.ts';

export const FULL_AUTO = { defaults: { mode: 'full-auto' } };

export const bash = (command) => call('run_bash', { command });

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
