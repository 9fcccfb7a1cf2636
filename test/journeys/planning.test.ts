// Plan mode only reads, in any mode, until an owner approves a plan.
import { expect, test } from 'vitest';
import { call } from '../fakes/anthropic.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { bash, FULL_AUTO } from './kit.ts';

const propose = (plan) => call('propose_plan', { plan });
const write = (path) => call('write_file', { path, content: 'x' });

test('no rule, grant or waiting card gets past plan mode, and approving a plan approves no call', async () => {
  const world = await InProcessWorld.start({ defaults: { mode: 'custom' }, approval: { allow: ['write_file'] } });
  const before = world.ask(bash('touch waiting'));
  const waiting = await world.card('touch waiting');
  await world.reply('/plan');
  world.telegram.press(waiting, 'Always allow');
  await world.telegram.sees(before.answer);

  const memory = call('save_memory', { title: 'a', content: 'b', kind: 'semantic' });
  const task = world.ask(
    [write('a'), bash('touch b'), memory],
    propose('Copy it'),
    call('copy_file', { from: 'c', to: 'd' }),
  );
  world.write('c', 'x');
  world.telegram.press(await world.card('Copy it'), 'Approve and start');
  await world.card('Why ask');
  expect(task.results.slice(0, 3).filter(({ text }) => text.includes('only reading'))).toHaveLength(3);
  expect(['waiting', 'a', 'b', 'd'].filter((name) => world.read(name) !== undefined)).toEqual([]);
});

test('a long plan arrives whole before its card, and Send back without a note stays in plan mode', async () => {
  const world = await InProcessWorld.start();
  await world.reply('/plan');
  const steps = Array.from({ length: 40 }, (_, at) => `- Step number ${at}`).join('\n');
  const task = world.ask(propose(steps));
  const card = await world.card('The plan is above');
  expect((await world.telegram.sees('Step number 39')).id).toBeLessThan(card.id);
  world.telegram.press(card, 'Send back');
  await world.telegram.sees(task.answer);
  expect(task.results[0].text).toContain('Ask what should change');
  expect((await world.reply('/status')).text).toContain('Plan mode');
  await world.reply('/new');
  expect((await world.reply('/status')).text).not.toContain('Plan mode');
});

test("an agent whose list lacks propose_plan can still propose, and the button's label can be typed", async () => {
  const world = await InProcessWorld.start({ ...FULL_AUTO, agents: { scribe: { tools: { allow: ['write_file'] } } } });
  await world.reply('/agent scribe');
  await world.reply('/plan');
  const task = world.ask(propose('Write it'), write('a'));
  await world.card('Write it');
  world.telegram.say('Approve and start');
  await world.telegram.sees(task.answer);
  expect(world.read('a')).toBe('x');
});

test('plan mode may look at a background process, and may not stop it', async () => {
  const world = await InProcessWorld.start(FULL_AUTO);
  await world.turn(call('run_bash', { command: 'sleep 60', background: true }));
  await world.reply('/plan');
  const task = await world.turn(['stop', 'read'].map((action) => call('manage_process', { action, id: 1 })));
  expect(task.results.map(({ text }) => /only reading|running/i.exec(text)?.[0].toLowerCase())).toEqual([
    'only reading',
    'running',
  ]);
  await world.reply('/stop');
});
