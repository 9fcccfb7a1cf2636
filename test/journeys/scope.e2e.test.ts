// The journeys of scope.test.ts that need a real process or a system program.
import { expect, test } from 'vitest';
import { call } from '../fakes/anthropic.ts';
import { World } from '../support/gateway.ts';

const read = (path) => call('read_file', { path });
const write = (path) => call('write_file', { path, content: 'new\n' });
const failures = (task) => task.results.map(({ failed }) => failed);

test('request_access asks even in full-auto, and its folder outlives a restart', async () => {
  const world = await World.start({ defaults: { mode: 'full-auto' } });
  world.write('../docs/a.txt', 'alpha');
  const access = (path) => call('request_access', { path, read_only: true, reason: 'To read the manual' });
  const task = world.ask(access('~/.ssh'), access('~/docs'));
  const card = await world.card('~/docs, read-only');
  expect(card.text).toContain('To read the manual');
  expect(card.buttons.map(({ text }) => text)).toEqual(['Approve', 'Edit', 'Deny']);
  world.telegram.press(card, 'Approve');
  await world.telegram.sees(task.answer);
  expect(failures(task)).toEqual([true, false]);

  await world.reply('/mode ask');
  await world.restart();
  expect(failures(await world.turn([read('~/docs/a.txt'), write('~/docs/b.txt')]))).toEqual([false, true]);
});
