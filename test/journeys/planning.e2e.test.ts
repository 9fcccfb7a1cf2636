// The journeys of planning.test.ts that need a real process or a system program.
import { expect, test } from 'vitest';
import { call, userText } from '../fakes/anthropic.ts';
import { World } from '../support/gateway.ts';
import { bash, FULL_AUTO, labelsOf } from './kit.ts';

const propose = (plan) => call('propose_plan', { plan });
const write = (path) => call('write_file', { path, content: 'x' });

test('a plan is sent back, edited, approved after a restart, and carried out', async () => {
  const world = await World.start(FULL_AUTO);
  world.write('notes.txt', 'the notes');
  const task = world.task(
    [bash('cat notes.txt'), write('early.txt'), bash('touch early')],
    propose('1. Rewrite **everything**'),
    propose('1. Write a.txt'),
    write('b.txt'),
  );
  world.telegram.say(`/plan ${task.words}`);

  const first = await world.card('Rewrite everything');
  expect(labelsOf(first)).toEqual(['Approve and start', 'Edit', 'Send back']);
  expect(userText(task.requests[0])).toContain('Plan mode: you may only read');
  expect(task.results.map(({ text }) => /the notes|only reading/.exec(text)?.[0])).toEqual([
    'the notes',
    'only reading',
    'only reading',
  ]);
  world.telegram.say('Too much, just one file');
  const second = await world.card('Write a.txt');
  expect(first.text).toContain('Sent back');
  expect(task.results[3].text).toContain('Too much, just one file');

  world.telegram.press(second, 'Edit');
  await world.telegram.sees('Send the corrected version');
  world.telegram.say('1. Write b.txt instead');
  const third = await world.card('b.txt instead');
  expect((await world.reply('/status')).text).toContain('Plan mode');
  await world.restart();
  world.telegram.press(third, 'Approve and start');
  await world.telegram.sees(task.answer);
  expect(task.results[4].text).toMatch(/plan mode is off.*Write b\.txt instead/s);
  expect(['early.txt', 'early', 'b.txt'].map((name) => world.read(name))).toEqual([undefined, undefined, 'x']);
  expect((await world.reply('/status')).text).not.toContain('Plan mode');
});
