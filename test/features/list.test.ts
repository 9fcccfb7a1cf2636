import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FEATURES } from '../../src/features/list.ts';
import { call } from '../fakes/anthropic.ts';
import { InProcessWorld } from '../support/in-process.ts';

async function startWith(features) {
  const world = await InProcessWorld.create({ defaults: { mode: 'ask' } });
  world.features = features;
  await world.start();
  return world;
}

test('every folder is in the list', () => {
  const folders = readdirSync('src/features').filter((name) => name !== 'list.ts');
  const listed = FEATURES.map(({ name }) => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`));
  expect(listed.sort()).toEqual(folders.sort());
});

test('the core alone does the main job, and offers nothing of a feature', async () => {
  const world = await startWith([]);
  const task = world.ask(call('write_file', { path: 'note.txt', content: 'hello' }), call('save_memory', {}));
  world.telegram.press(await world.card('note.txt'), 'Approve');
  await world.telegram.sees(task.answer);

  expect(world.read('note.txt')).toBe('hello');
  expect(task.results[1].text).toContain('There is no tool named save_memory');
  expect((await world.reply('/memory')).text).toContain('There is no command /memory');
});

test.each(FEATURES.map((feature) => [feature.name, feature]))('%s starts without the others', async (_, feature) => {
  const world = await startWith([feature]);
  world.write('note.txt', 'hello');
  const task = await world.turn(call('read_file', { path: 'note.txt' }));
  expect(task.results[0].text).toContain('hello');
});

test('an automation, a child session and an external client cannot widen their own rights', async () => {
  let toolbox;
  const spy = (core) => {
    toolbox = core.toolbox;
    return {};
  };
  await startWith([...FEATURES, spy]);
  const widening = ['manage_agent', 'manage_schedule', 'open_project', 'request_access', 'update_session_settings'];
  expect(toolbox.barredFrom('automation').sort()).toEqual([...widening, 'search_sessions', 'show_secret_file'].sort());
  expect(toolbox.barredFrom('child').sort()).toEqual([...widening, 'brainstorm', 'propose_plan', 'update_plan'].sort());
  expect(toolbox.barredFrom('external').sort()).toEqual([
    'brainstorm',
    'delegate',
    'open_project',
    'recall_picture',
    'search_sessions',
    'show_secret_file',
  ]);
});
