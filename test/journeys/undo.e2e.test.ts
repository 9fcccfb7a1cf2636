// The journeys of undo.test.ts that need a real process.
import { readdirSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { World } from '../support/gateway.ts';
import { eventually, sleep } from '../support/util.ts';
import { bash, FULL_AUTO } from './kit.ts';

/** While the file `armed` exists, the gateway kills itself just before it renames something to `b`. */
const KILLER = (armed) => `
  import fs from 'node:fs';
  import { syncBuiltinESMExports } from 'node:module';
  const { renameSync } = fs;
  fs.renameSync = (from, to) => {
    if (String(to).endsWith('/b') && fs.existsSync(${JSON.stringify(armed)})) {
      fs.rmSync(${JSON.stringify(armed)});
      process.kill(process.pid, 'SIGKILL');
    }
    renameSync(from, to);
  };
  syncBuiltinESMExports();`;

const textsOf = (world) => ['a', 'b', 'c'].map((name) => world.read(name));

async function begin() {
  const world = await World.create(FULL_AUTO);
  for (const name of ['a', 'b', 'c']) world.write(name, 'old\n');
  world.write('../killer.mjs', KILLER(world.path('../armed')));
  world.env.NODE_OPTIONS = `--import ${pathToFileURL(world.path('../killer.mjs'))}`;
  await world.start();
  return world;
}

test('an undo and a redo that are killed half-way are finished at the next start, and told once', async () => {
  const world = await begin();
  await world.turn(bash('echo new | tee a b c'));
  for (const [command, report, note, text] of [
    ['/undo', 'Undone', 'undid the file changes', 'old\n'],
    ['/redo', 'Redone', 'redid the file changes', 'new\n'],
  ]) {
    await world.sendsRecorded();
    world.write('../armed', '');
    world.telegram.say(`${command} 1`);
    await eventually('the kill', () => world.read('../armed') === undefined);
    await world.kill();
    expect([new Set(textsOf(world)).size, readdirSync(world.project).length]).toEqual([2, 4]);

    await world.start();
    expect((await world.telegram.sees(report)).text).toContain('Restored:\na\nb\nc');
    const heard = JSON.stringify((await world.turn()).requests[0]);
    expect([world.count(report), heard.split(note).length - 1]).toEqual([1, 1]);
    expect([textsOf(world), readdirSync(world.project).length]).toEqual([[text, text, text], 3]);
  }
});

test('a command that a kill cut off is undone, but not what the person did while the gateway was down', async () => {
  const world = await begin();
  const task = world.ask(bash('echo new > a; until [ -e ../go ] || [ ! -e a ]; do sleep 0.05; done'));
  await eventually('the change', () => world.read('a') === 'new\n');
  await world.kill();
  world.write('../go', '');
  // The gateway knows the time of its death to within two seconds.
  await sleep(2100);
  world.write('b', 'mine\n');
  await world.start();
  await world.telegram.sees(task.answer);
  await world.telegram.sees('1 file, +1 −1');
  expect((await world.reply('/undo')).text).toMatch(/Restored:\na\n\n.*may be your own work.*\nb\n/s);
  expect(textsOf(world)).toEqual(['old\n', 'mine\n', 'old\n']);
});

test("after a backup is restored, its last task is undone without the later tasks' work", async () => {
  const world = await begin();
  await world.turn(bash('echo new | tee a b'));
  expect(await world.spawn(['backup', 'saved.sqlar']).exited).toBe(0);
  await world.turn(bash('echo later | tee b c'));
  await world.sendsRecorded();
  await world.kill('SIGTERM');
  expect(await world.spawn(['restore', 'saved.sqlar']).exited).toBe(0);
  await world.start();
  expect((await world.reply('/undo')).text).toMatch(/Partly undone: “Task 1\.”.*Changed since.*\nb$/s);
  expect(textsOf(world)).toEqual(['old\n', 'later\n', 'later\n']);
  await world.turn(bash('rm c'));
  await world.reply('/undo');
  expect(world.read('c')).toBe('later\n');
});
