// The journeys of unattended.test.ts that need a real process or a system program.
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { World } from '../support/gateway.ts';
import { eventually } from '../support/util.ts';

/** Runs the clock and every timer 20,000 times as fast, and says when a day has gone by. */
const FAST_CLOCK = `const [speed, now, began] = [20000, Date.now, Date.now()];
Date.now = () => began + (now() - began) * speed;
for (const name of ['setTimeout', 'setInterval']) {
  const real = globalThis[name];
  globalThis[name] = (run, ms = 0, ...rest) => real(run, ms / speed, ...rest);
}
process.once('SIGUSR2', () => setTimeout(() => console.error('a day has passed'), 86_400_000));`;

test('a day with no schedules makes no model call', async () => {
  const world = await World.start();
  await world.turn();
  await world.kill();
  world.configure({ channels: undefined });
  world.write('../clock.mjs', FAST_CLOCK);
  const gateway = world.spawn(['start'], {
    env: { NODE_OPTIONS: `--import ${pathToFileURL(world.path('../clock.mjs'))}` },
  });
  await eventually('the start', () => gateway.output.includes('"started"'));
  gateway.child.kill('SIGUSR2');
  await eventually('a day', () => gateway.output.includes('a day has passed'));
  expect(world.model.requests).toHaveLength(1);
});
