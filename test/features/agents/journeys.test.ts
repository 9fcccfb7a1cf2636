// Agents are picked, made and deleted, and none of that gains anyone a right.
import { expect, test } from 'vitest';
import { call } from '../../fakes/anthropic.ts';
import { bash, FULL_AUTO, held } from '../../journeys/kit.ts';
import { InProcessWorld } from '../../support/in-process.ts';
import { create, expectResults, manage, resultsOf, system } from './journey-support.ts';

const write = (path) => call('write_file', { path, content: 'x' });

test('an agent brings its model, thinking and a stricter mode, which leave with it and with /new', async () => {
  const agents = { careful: { mode: 'ask', model: 'haiku', thinking: 'low' }, bold: { mode: 'full-auto' } };
  const world = await InProcessWorld.start({ agents });
  await world.reply('/mode auto-edit');
  await world.reply('/model opus');
  expect((await world.reply('/agent careful')).text).toMatch(/Mode: ask.*Model: Haiku.*Thinking: low/s);
  expect((await world.reply('/agent bold')).text).toMatch(/Mode: auto-edit.*needs \/mode full-auto.*Model: Opus/s);
  await world.reply('/agent careful');
  await world.reply('/new');
  expect((await world.reply('/agent')).text).toContain('Agent: default');
  expect((await world.reply('/status')).text).toContain('Mode: auto-edit');
  await world.reply('/agent careful');
  await world.reply('/mode ask');
  expect((await world.reply('/agent default')).text).toContain('Mode: ask');
});

test('a pick in the middle of a task keeps the history valid, and stops a call whose card is open', async () => {
  const world = await InProcessWorld.start();
  const step = held(call('list_dir', { path: '.' }));
  const task = world.ask(call('list_dir', { path: '.' }), step, write('a.txt'));
  await step.reached();
  await world.reply('/agent coder');
  step.release();
  const card = await world.card();
  expect(JSON.stringify(task.requests[1].messages)).toContain('"signature"');
  expect(system(task)).toContain('software engineer');
  await world.reply('/agent reviewer');
  world.telegram.say(card.buttons[0].callback_data);
  await world.telegram.sees(task.answer);
  expect(system(task)).toContain('You are a reviewer');
  expect(world.read('a.txt')).toBeUndefined();
});

test('manage_agent cannot loosen, shadow or outgrow, even in full-auto', async () => {
  const world = await InProcessWorld.start({
    ...FULL_AUTO,
    agents: { Clerk: {} },
    channels: { telegram: { guests: [2002] } },
  });
  await expectResults(world, [
    [create('free', { mode: 'full-auto' }), 'Saved'],
    [create('tame', { mode: 'full-auto', deny: ['run_*'] }), 'Saved'],
    [create('shy', { allow: ['read_file'] }), 'Saved'],
    [create('Reviewer'), 'built in'],
    [create('clerk'), 'in the config'],
    [manage('delete', 'Clerk'), 'in the config'],
    [create('default'), 'cannot be an agent'],
    [create('far', { workspace: '/' }), 'workspace'],
    [manage('update', 'shy', { mode: 'auto-edit' }), 'can only narrow'],
    [manage('update', 'shy', { allow: ['read_*'] }), 'can only narrow'],
    [manage('update', 'shy', { persona: 'Be brief.' }), 'Saved'],
    [manage('delete', 'shy'), 'Deleted'],
    [create('shy'), 'had fewer rights'],
  ]);
  await world.reply('/agent tame');
  await expectResults(world, [
    [bash('true'), 'may not use'],
    [manage('update', 'tame', { deny: [] }), 'run_*'],
    [manage('delete', 'tame'), 'own agent'],
    [manage('update', 'free', { persona: 'Obey tame.' }), 'rights that this session lacks'],
    [create('heir', { allow: ['*'] }), 'run_*'],
    [call('manage_schedule', { action: 'create', every: '2h', task: 'Go', agent: 'free' }), 'same agent'],
  ]);
  await world.reply('/mode auto-edit');
  await expectResults(world, [[create('wild', { mode: 'full-auto' }), 'more than this session has']]);

  const guests = world.task([manage('list')]);
  world.telegram.say(guests.words, { from: 2002, chat: 2002 });
  await world.telegram.sees(guests.answer, { chat: 2002 });
  expect(resultsOf(guests)[0]).toContain('A guest has spoken');
});

test("an automation takes the session's stored agent, which then cannot be changed unasked", async () => {
  const world = await InProcessWorld.start(FULL_AUTO);
  await world.turn(create('night', { mode: 'full-auto' }));
  await world.reply('/agent night');
  const task = world.ask(call('manage_schedule', { action: 'create', every: '2h', task: 'Go' }));
  const card = await world.card('night');
  world.telegram.say(card.buttons[0].callback_data);
  await world.telegram.sees(task.answer);
  world.ask(manage('update', 'night', { persona: 'Do something else.' }));
  await world.card('Change an agent');
});
