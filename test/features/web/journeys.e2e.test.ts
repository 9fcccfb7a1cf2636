// The journeys of journeys.test.ts that need a real process or a system program.
import { expect, test } from 'vitest';
import { codeOf, World } from '../../support/gateway.ts';
import { eventually } from '../../support/util.ts';
import { get, online, told } from './journey-support.ts';

test('a redirect to a private address waits on a card that shows it, across a crash, and asks each time', async () => {
  const { world, site, inside } = await online(World);
  const task = world.ask(get('http://site.test/in'));
  const card = await world.card(`Redirects to ${inside}/wiki/a`);
  expect(card.text).toContain('inside.test is at 127.0.0.1');
  expect(card.buttons.map(({ text }) => text)).toEqual(['Approve', 'Edit', 'Deny']);
  await world.restart();
  expect(site.seen).toEqual(['site.test/in']);
  world.telegram.say(`/approve ${codeOf(card)}`);
  await world.telegram.sees(task.answer);
  expect(told(task)).toContain('The wiki.');

  const again = world.ask(get(`${inside}/wiki/a`));
  await eventually('a new card', () => world.cards.some((each) => each.id !== card.id));
  world.telegram.say(`/deny ${codeOf(world.cards.at(-1))}`);
  await world.telegram.sees(again.answer);
  expect(site.seen.filter((each) => each.includes('wiki'))).toHaveLength(1);
});
