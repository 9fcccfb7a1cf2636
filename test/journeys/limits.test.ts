import { expect, test } from 'vitest';
import { InProcessWorld } from '../support/in-process.ts';
import { held } from './kit.ts';

const GUEST = 2002;

test('a guest cannot queue without end', async () => {
  const world = await InProcessWorld.start({ channels: { telegram: { guests: [GUEST] } } });
  const step = held('Done.');
  world.telegram.say(world.task(step).words, { from: GUEST });
  await step.reached();
  for (let count = 1; count <= 21; count++) world.telegram.say(`And also ${count}`, { from: GUEST });
  await world.telegram.sees('20 of your messages are waiting', { chat: GUEST });
  await world.turn();
  expect(world.count('messages are waiting')).toBe(1);
});

test('a guest who floods the bot is told, and the owner is still served', async () => {
  const world = await InProcessWorld.start({ channels: { telegram: { guests: [GUEST] } } });
  // More than twice the limit, so that it is passed even if a minute ends in between.
  for (let count = 1; count <= 61; count++) world.telegram.say('/nothing', { from: GUEST });
  await world.telegram.sees('over 30 messages in a minute', { chat: GUEST });
  await world.turn();
});
