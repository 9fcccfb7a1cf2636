// The journeys of journeys.test.ts that need a real process or a system program.
import { expect, test } from 'vitest';
import { labelsOf } from '../../journeys/kit.ts';
import { World } from '../../support/gateway.ts';
import { isAlive } from '../../support/processes.ts';
import { eventually } from '../../support/util.ts';
import { FAKE, find, start, textsOf, use } from './journey-support.ts';

test('it starts on first use, dies with its children on kill -9, and its card then runs once', async () => {
  const world = await start(World, { s: FAKE });
  await world.turn(find('list_connectors'));
  expect(world.read('../mcp.log')).toBeUndefined();
  const pids = textsOf(await world.turn(use('fork')))
    .at(-1)
    .split(',');
  expect(pids.map(isAlive)).toEqual([true, true]);
  await world.reply('/mode ask');
  const task = world.ask(use('say', { word: 'once' }));
  const card = await world.card('"word": "once"');
  await world.restart();
  await eventually('the server and its child to end', () => !pids.some(isAlive));
  world.telegram.press(card, labelsOf(card)[0]);
  world.telegram.press(card, labelsOf(card)[0]);
  await world.telegram.sees(task.answer);
  expect(world.read('../mcp.log')).toBe('started\nfork\nstarted\nsay\n');
  expect(await world.kill('SIGTERM')).toBe(0);
});
