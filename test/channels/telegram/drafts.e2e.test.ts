import { expect, test } from 'vitest';
import { World } from '../../support/gateway.ts';
import { eventually } from '../../support/util.ts';

test('after a kill with a draft on the screen, the answer comes once', async () => {
  const world = await World.start();
  const { telegram, model } = world;
  model.intercept = () => 'stall';
  model.script('Write.', 'The whole answer.');
  telegram.say('Write.');
  await eventually('a draft', () => telegram.drafts[0]);
  await world.kill();
  model.intercept = () => undefined;
  await world.start();
  await telegram.sees('The whole answer.');
  await world.turn();

  expect(telegram.messages.map(({ text }) => text)).toEqual(['The whole answer.', 'Answer 1.']);
  expect(telegram.drafts.filter(({ shown }) => shown)).toEqual([]);
});
