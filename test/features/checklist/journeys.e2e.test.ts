// The journeys of journeys.test.ts that need a real process or a system program.
import { expect, test } from 'vitest';
import { call } from '../../fakes/anthropic.ts';
import { held } from '../../journeys/kit.ts';
import { World } from '../../support/gateway.ts';

const plan = (...statuses) =>
  call('update_plan', { steps: statuses.map((status, at) => ({ step: `**Part** ${at}`, status })) });

test('update_plan is one message a turn, edited in place, with no card and across a crash', async () => {
  const world = await World.start();
  const second = held(plan('completed', 'in_progress'));
  const task = world.ask(plan('in_progress', 'pending'), second);
  await world.telegram.sees('Steps 0/2\n▶️ **Part** 0\n▫️ **Part** 1');
  await world.reply('/status');
  await world.restart();
  second.release();
  await world.telegram.sees('Steps 1/2\n✅ **Part** 0\n▶️ **Part** 1');
  await world.telegram.sees(task.answer);
  expect(world.count('**Part** 0')).toBe(1);
  await world.turn(plan('completed'));
  await world.telegram.sees('Steps 1/1');
  expect(world.count('**Part** 0')).toBe(2);
});
