// The journeys of journeys.test.ts that need a real process or a system program.
import { expect, test } from 'vitest';
import { userText } from '../../fakes/anthropic.ts';
import { FULL_AUTO } from '../../journeys/kit.ts';
import { World } from '../../support/gateway.ts';
import { eventually } from '../../support/util.ts';
import { fileOf, OFFER, save, struggle } from './journey-support.ts';

const offersIn = (world) =>
  world.model.requests.filter(({ messages }) => userText({ messages: messages.slice(-1) }).includes(OFFER));

test('a hard-won success brings one silent request, whose card asks in any mode and outlives a restart', async () => {
  const world = await World.start(FULL_AUTO);
  world.model.script(OFFER, ['Let me save that.', save('Use rsync.')]);
  await world.turn(...struggle(1));
  await world.turn();
  expect(world.model.requests).toHaveLength(4);

  await world.turn(...struggle());
  const card = await world.card('Publishing the blog');
  await world.reply('/status');
  await world.restart();
  world.telegram.press(card, 'Save');
  await eventually('the skill', () => world.read(fileOf(world, 'deploy')));

  await world.turn(...struggle());
  await world.turn();
  expect(offersIn(world)).toHaveLength(1);
  expect(world.model.requests).toHaveLength(12);
  expect(world.count('Let me save that.')).toBe(0);
});
