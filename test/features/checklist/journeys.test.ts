import { expect, test } from 'vitest';
import { call } from '../../fakes/anthropic.ts';
import { FakeOnebot } from '../../fakes/onebot.ts';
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

test('it shows in plan mode, which stays on', async () => {
  const world = await World.start();
  await world.reply('/plan');
  const { results } = await world.turn(plan('in_progress', 'pending'), call('write_file', { path: 'a', content: '' }));
  await world.telegram.sees('Steps 0/2');
  expect(results.map(({ failed }) => failed)).toEqual([false, true]);
});

test('an app that cannot edit gets the whole list only once', async () => {
  const qq = await FakeOnebot.start();
  const world = await World.start({ channels: { onebot: qq.config(3001) } });
  const second = held(plan('completed', 'in_progress'));
  const task = world.task(plan('in_progress', 'pending'), second);
  await qq.connected();
  qq.say(task.words);
  await qq.sees('Steps 0/2\n▶️ **Part** 0\n▫️ **Part** 1');
  second.release();
  await qq.sees(task.answer);
  expect(qq.messages.filter(({ text }) => text.includes('**Part** 0'))).toHaveLength(1);
});
