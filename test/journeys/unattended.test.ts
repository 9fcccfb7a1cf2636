// What a gateway does, and cannot be made to do, while nobody is watching.
import { mkdirSync, renameSync, symlinkSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { call } from '../fakes/anthropic.ts';
import { World } from '../support/gateway.ts';
import { eventually } from '../support/util.ts';
import { FULL_AUTO } from './kit.ts';

/** Runs the clock and every timer 20,000 times as fast, and says when a day has gone by. */
const FAST_CLOCK = `const [speed, now, began] = [20000, Date.now, Date.now()];
Date.now = () => began + (now() - began) * speed;
for (const name of ['setTimeout', 'setInterval']) {
  const real = globalThis[name];
  globalThis[name] = (run, ms = 0, ...rest) => real(run, ms / speed, ...rest);
}
process.once('SIGUSR2', () => setTimeout(() => console.error('a day has passed'), 86_400_000));`;

async function nightly(world, input) {
  const asking = world.ask(call('manage_schedule', { action: 'create', name: 'Nightly', cron: '0 2 * * *', ...input }));
  world.telegram.press(await world.card(), 'Approve');
  await world.telegram.sees(asking.answer);
}

test('a day with no schedules makes no model call', async () => {
  const world = await World.start();
  await world.turn();
  await world.kill();
  world.configure({ channels: undefined });
  world.write('../clock.mjs', FAST_CLOCK);
  const gateway = world.spawn(['start'], {
    env: { NODE_OPTIONS: `--import ${pathToFileURL(world.path('../clock.mjs'))}` },
  });
  await eventually('the start', () => gateway.output.includes('"started"'));
  gateway.child.kill('SIGUSR2');
  await eventually('a day', () => gateway.output.includes('a day has passed'));
  expect(world.model.requests).toHaveLength(1);
});

test('a run can leave no process behind, even in full-auto', async () => {
  const world = await World.start(FULL_AUTO);
  const run = world.task(call('run_bash', { command: 'sleep 600', background: true }));
  await nightly(world, { task: run.words, mode: 'full-auto' });
  world.telegram.say('/schedules run Nightly');
  await world.telegram.sees(run.answer);
  expect(run.results).toMatchObject([{ failed: true, text: expect.stringContaining('nothing running') }]);
});

test('a folder that has become a link to another since its card stops the run', async () => {
  const world = await World.start();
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
  const world = await World.start();
  const run = world.task(call('list_dir', { path: '.' }));
  await nightly(world, { task: run.words });
  world.configure({ limits: { turnSteps: 1 }, approval: { expireMinutes: 0.005 } });
  world.telegram.say('/schedules run Nightly');
  expect((await world.telegram.sees('Nobody answered')).text).toContain('Nightly');
  expect((await world.reply('/schedules history Nightly')).text).toMatch(/❌|fail/i);
});
