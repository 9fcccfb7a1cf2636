// What a gateway does, and cannot be made to do, while nobody is watching.
import { mkdirSync, renameSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call } from '../fakes/anthropic.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { FULL_AUTO } from './kit.ts';

async function nightly(world, input) {
  const asking = world.ask(call('manage_schedule', { action: 'create', name: 'Nightly', cron: '0 2 * * *', ...input }));
  world.telegram.press(await world.card(), 'Approve');
  await world.telegram.sees(asking.answer);
}

test('a run can leave no process behind, even in full-auto', async () => {
  const world = await InProcessWorld.start(FULL_AUTO);
  const run = world.task(call('run_bash', { command: 'sleep 600', background: true }));
  await nightly(world, { task: run.words, mode: 'full-auto' });
  world.telegram.say('/schedules run Nightly');
  await world.telegram.sees(run.answer);
  expect(run.results).toMatchObject([{ failed: true, text: expect.stringContaining('nothing running') }]);
});

test('a folder that has become a link to another since its card stops the run', async () => {
  const world = await InProcessWorld.start();
  for (const name of ['../reports', '../private']) mkdirSync(world.path(name));
  const run = world.task();
  await nightly(world, { task: run.words, folders: [{ path: world.path('../reports') }] });
  renameSync(world.path('../reports'), world.path('../moved'));
  symlinkSync(world.path('../private'), world.path('../reports'));
  world.telegram.say('/schedules run Nightly');
  await world.telegram.sees('leads somewhere else');
  expect(run.requests).toEqual([]);
});

test('a run whose limit nobody answers ends as a failure', async () => {
  const world = await InProcessWorld.start();
  const run = world.task(call('list_dir', { path: '.' }));
  await nightly(world, { task: run.words });
  world.configure({ limits: { turnSteps: 1 }, approval: { expireMinutes: 0.005 } });
  world.telegram.say('/schedules run Nightly');
  expect((await world.telegram.sees('Nobody answered')).text).toContain('Nightly');
  expect((await world.reply('/schedules history Nightly')).text).toMatch(/❌|fail/i);
});
