// Hooks survive a crash without running twice.
import { expect, test } from 'vitest';
import { FULL_AUTO } from '../../journeys/kit.ts';
import { World } from '../../support/gateway.ts';
import { HANG, hanging, kept, write } from './journey-support.ts';

test.each(['/stop', 'kill -9'])('%s during a hook ends it, and neither it nor the call runs later', async (how) => {
  const world = await World.start({ ...FULL_AUTO, hooks: { beforeTool: HANG } });
  world.ask(write('a'));
  const death = await hanging(world);
  if (how === '/stop') await world.reply('/stop');
  else await world.restart().then(() => world.telegram.sees('Outcome unknown'));
  await death();
  await world.turn();
  expect(world.read('a')).toBeUndefined();
  expect(kept(world, 'pids').trim().split('\n')).toHaveLength(1);
});

test('after kill -9, an end-of-turn hook that was cut off is told, and one that never began runs once', async () => {
  const world = await World.start({ hooks: { turnEnd: [HANG, 'echo ran >> second; echo disk full; exit 3'] } });
  await world.turn();
  const death = await hanging(world);
  await world.restart();
  await death();
  await world.telegram.sees('Outcome unknown: Nodgate went down during the end-of-turn hook sleep');
  expect((await world.telegram.sees('failed with exit code 3')).text).toContain('disk full');
  await world.restart('SIGTERM');
  await world.reply('/status');
  expect([kept(world, 'second'), kept(world, 'pids').trim().split('\n').length]).toEqual(['ran\n', 1]);
});
