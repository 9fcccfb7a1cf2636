import { expect, test } from 'vitest';
import { call } from '../../fakes/anthropic.ts';
import { FakeOnebot } from '../../fakes/onebot.ts';
import { held } from '../../journeys/kit.ts';
import { InProcessWorld } from '../../support/in-process.ts';

const plan = (...statuses) =>
  call('update_plan', { steps: statuses.map((status, at) => ({ step: `**Part** ${at}`, status })) });

test('it shows in plan mode, which stays on', async () => {
  const world = await InProcessWorld.start();
  await world.reply('/plan');
  const { results } = await world.turn(plan('in_progress', 'pending'), call('write_file', { path: 'a', content: '' }));
  await world.telegram.sees('Steps 0/2');
  expect(results.map(({ failed }) => failed)).toEqual([false, true]);
});

test('an app that cannot edit gets the whole list only once', async () => {
  const qq = await FakeOnebot.start();
  const world = await InProcessWorld.start({ channels: { onebot: qq.config(3001) } });
  const second = held(plan('completed', 'in_progress'));
  const task = world.task(plan('in_progress', 'pending'), second);
  await qq.connected();
  qq.say(task.words);
  await qq.sees('Steps 0/2\n▶️ **Part** 0\n▫️ **Part** 1');
  second.release();
  await qq.sees(task.answer);
  expect(qq.messages.filter(({ text }) => text.includes('**Part** 0'))).toHaveLength(1);
});
