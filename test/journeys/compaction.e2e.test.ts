// The journeys of compaction.test.ts that need a real process or a system program.
import { expect, test } from 'vitest';
import { userText } from '../fakes/anthropic.ts';
import { World } from '../support/gateway.ts';
import { eventually } from '../support/util.ts';
import { lastText, read, start, summaries, TOLD } from './compaction-support.ts';

test('an instruction in the middle of a history many times the window is read, and the chat hears what was not', async () => {
  const world = await start(World);
  const reads = () => world.turn(Array(8).fill(read('old.txt')));
  await reads();
  await world.reply('Never touch the tax folder.');
  for (let count = 0; count < 3; count++) await reads();
  world.configure({ limits: { contextTokens: 8000 } });
  await world.restart();
  expect((await world.reply('/compact')).text).toContain('most tool output was not');
  expect(summaries(world).map(userText).join()).toContain('Never touch the tax folder.');
});

test('/compact makes one request, which is paid for, and outlives kill -9', async () => {
  const world = await start(World);
  expect((await world.reply('/compact')).text).toContain('nothing to summarise');
  await world.turn(read('old.txt'));
  world.model.intercept = () => 'hang';
  world.telegram.say('/compact');
  await eventually('the request', () => summaries(world).length);
  world.model.intercept = () => undefined;
  await world.restart();
  await world.telegram.sees(TOLD);
  expect((await world.reply('/cost')).text).toContain('3 requests');

  await world.restart();
  await world.turn();
  expect(world.model.requests).toHaveLength(5);
  expect(lastText(world)).toContain('likes apples');
  expect(lastText(world)).not.toContain('stale');
});
