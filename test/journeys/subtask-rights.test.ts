// Each way in which a child session might come by more rights than its parent.
import { expect, test } from 'vitest';
import { call } from '../fakes/anthropic.ts';
import { OWNER } from '../support/gateway.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { bash, delegating, FULL_AUTO, held, labelsOf } from './kit.ts';

const write = (path) => call('write_file', { path, content: 'x' });
const as = (agent, task) => ({ ...task, agent });

test("an expert's looser mode and its own folder count for nothing", async () => {
  const world = await InProcessWorld.create();
  world.write('../elsewhere/secret.txt', 'hidden');
  world.configure({ agents: { bold: { mode: 'full-auto', workspace: world.path('../elsewhere') } } });
  await world.start();
  const part = world.task(bash('pwd'), call('read_file', { path: '../elsewhere/secret.txt' }), bash('touch a'));
  world.ask(delegating(as('bold', part)));
  world.telegram.press(await world.card('outside'), 'Deny');
  await world.card('touch a');
  expect(part.results[0].text).toContain(world.project);
});

test("an expert's stricter mode holds, against its parent's allow rules and in its own subtasks", async () => {
  const world = await InProcessWorld.start({
    defaults: { mode: 'custom' },
    approval: { allow: ['write_file'] },
    agents: { timid: { mode: 'ask' }, bold: { mode: 'full-auto' } },
  });
  world.ask(write('own'), delegating(as('timid', world.task(delegating(as('bold', world.task(write('deep'))))))));
  await world.card('deep');
  expect([world.read('own'), world.read('deep')]).toEqual(['x', undefined]);
});

test("its parent's ask rules hold for a full-auto expert", async () => {
  const world = await InProcessWorld.start({
    defaults: { mode: 'custom' },
    approval: { base: 'full-auto', ask: ['run_bash:touch'] },
    agents: { bold: { mode: 'full-auto' } },
  });
  world.ask(delegating(as('bold', world.task(bash('touch a')))));
  expect(labelsOf(await world.card('the rule'))).toEqual(['Approve', 'Edit', 'Deny']);
});

test("its parent's tool lists hold beside its own, also through call_tool", async () => {
  const world = await InProcessWorld.start({
    ...FULL_AUTO,
    channels: { telegram: { agent: 'lead' } },
    agents: { lead: { tools: { deny: ['run_bash'] } }, hand: { tools: { allow: ['run_bash', 'list_dir'] } } },
  });
  const wrapped = call('call_tool', { name: 'run_bash', input: { command: 'touch a' } });
  const part = world.task([bash('touch a'), wrapped, write('a'), call('list_dir', { path: '.' })]);
  await world.turn(delegating(as('hand', part)));
  expect(part.results.map(({ text }) => text.includes('may not use'))).toEqual([true, true, true, false]);
  expect(world.read('a')).toBeUndefined();
});

test('it cannot change settings, add folders, make agents or schedules, or end plan mode', async () => {
  const world = await InProcessWorld.start(FULL_AUTO);
  const part = world.task([
    call('update_session_settings', { model: 'opus', reason: 'x' }),
    call('request_access', { path: world.project }),
    call('manage_schedule', { action: 'create', every: '1h', reminder: 'x' }),
    call('manage_agent', { action: 'list' }),
    call('propose_plan', { plan: 'Anything' }),
  ]);
  await world.turn(delegating(part));
  expect(part.results.map(({ text }) => /may not use/.exec(text)?.[0] ?? text)).toEqual(Array(5).fill('may not use'));
});

test('plan mode and a stricter mode reach a subtask that is already at work', async () => {
  const world = await InProcessWorld.start(FULL_AUTO);
  const steps = [held(write('a')), held(write('b'))];
  const part = world.task(...steps);
  world.ask(delegating(part));
  await steps[0].reached();
  await world.reply('/plan');
  steps[0].release();
  await steps[1].reached();
  expect(part.results[0].text).toContain('only reading');
  await world.reply('/plan off');
  await world.reply('/mode ask');
  steps[1].release();
  await world.card('Why ask');
  expect([world.read('a'), world.read('b')]).toEqual([undefined, undefined]);
});

test("a guest's subtask is a guest", async () => {
  const world = await InProcessWorld.start({
    ...FULL_AUTO,
    channels: { telegram: { guests: [2002] } },
    agents: { bold: { mode: 'full-auto' } },
  });
  const task = world.task(delegating(as('bold', world.task(bash('touch a')))));
  world.telegram.say(task.words, { from: 2002, name: 'Mia' });
  const card = await world.card('For guest Mia');
  expect([card.chat, labelsOf(card)]).toEqual([OWNER, ['Approve', 'Edit', 'Deny']]);
});

test("Always allow is the session's: it clears the siblings' cards, and ends with the session", async () => {
  const world = await InProcessWorld.start();
  const task = world.ask(delegating(world.task(bash('touch a')), world.task(bash('touch b'))));
  await world.telegram.sees(/(🔐 Task \d\.\s*){2}/u);
  world.telegram.press(await world.card('touch'), 'Always allow');
  await world.telegram.sees(task.answer);
  expect([world.read('a'), world.read('b')]).toEqual(['', '']);
  await world.reply('/new');
  world.ask(delegating(world.task(bash('touch c'))));
  await world.card('touch c');
});

test('one subtask cannot overwrite what another wrote since it read the file', async () => {
  const world = await InProcessWorld.start(FULL_AUTO);
  world.write('shared.txt', 'old');
  const [stale, first] = [held(write('shared.txt')), held(call('write_file', { path: 'shared.txt', content: 'new' }))];
  const late = world.task(call('read_file', { path: 'shared.txt' }), stale);
  const task = world.ask(delegating(late, world.task(first)));
  await stale.reached();
  first.release();
  await world.telegram.sees('Subtasks · 1/2');
  stale.release();
  await world.telegram.sees(task.answer);
  expect(world.read('shared.txt')).toBe('new');
});
