// The journeys of verify.test.ts that need a real process or a system program.
import { expect, test } from 'vitest';
import { World } from '../support/gateway.ts';
import { eventually } from '../support/util.ts';
import { verifying } from './verify-support.ts';

test('a run that kill -9 cuts off is reported, and does not count as passed', async () => {
  const { world } = await verifying(World, 'test -e began || { touch began; sleep 600; }');
  const task = world.ask('Done.');
  await eventually('the check', () => world.read('began') === '');
  await world.restart();
  await world.telegram.sees('Outcome unknown');
  const verdict = await world.telegram.sees('Verified');
  expect((await world.telegram.sees(task.answer)).id).toBeLessThan(verdict.id);
});

test('a task that is stopped at a limit between a failure and its fix stays stopped', async () => {
  const { world } = await verifying(World, 'false', { limits: { turnSteps: 1 } });
  world.ask();
  const card = await world.card('Limit reached');
  world.telegram.press(card, 'Stop');
  await world.telegram.sees('Declined');
  await world.restart();
  expect((await world.reply('/status')).text).toContain('Idle');
  expect(world.model.requests).toHaveLength(1);
});
