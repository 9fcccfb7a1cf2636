import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call } from '../fakes/anthropic.ts';
import { InProcessWorld } from '../support/in-process.ts';

const read = (path) => call('read_file', { path });
const write = (path) => call('write_file', { path, content: 'new\n' });
const failures = (task) => task.results.map(({ failed }) => failed);

test('/folder adds, lists, removes and sets folders, and only the working folder outlasts /new', async () => {
  const world = await InProcessWorld.start({ defaults: { mode: 'auto-edit' } });
  world.write('../My 资料/a.txt', 'alpha');
  world.write('../site/index.html', '');
  await world.reply('/folder add "~/My 资料" 只读');
  expect((await world.reply('/folder add ../site')).text).toMatch(/Added: ~\/My 资料 \(read-only\)\nAdded: ~\/site/);
  const task = await world.turn([read('~/My 资料/a.txt'), write('~/My 资料/b.txt'), write('~/site/b.txt')]);
  expect(failures(task)).toEqual([false, true, false]);
  expect(task.results[1].text).toContain('read-only');

  expect((await world.reply('/folder add ~/.nodgate')).text).toMatch(/^(\S+ )?~\/\.nodgate is protected/);
  expect((await world.reply('/folder add ~/nowhere')).text).toContain('There is no folder at ~/nowhere.');
  expect((await world.reply('/folder remove ~/My 资料')).text).not.toContain('资料');
  expect((await world.reply('/folder set ~/site')).text).toContain('Working folder: ~/site');
  await world.turn(write('c.txt'));
  expect(world.read('../site/c.txt')).toBe('new\n');
  await world.reply('/new');
  const { text } = await world.reply('/folder');
  expect(text).toContain('Working folder: ~/site');
  expect(text).not.toContain('Added:');
});

test("with the home as working folder in full-auto, no tool reaches the gateway's files or writes credentials", async () => {
  const world = await InProcessWorld.start({ defaults: { mode: 'full-auto', workspace: '~' } });
  world.write('../.ssh/id_rsa', 'needle in a key');
  world.write('../.nodgate/private.txt', 'needle at home');
  world.write('a.txt', 'needle in the project');
  symlinkSync(world.home, world.path('link'));
  const task = await world.turn([
    call('search_files', { query: 'needle' }),
    call('find_files', { pattern: '**/{private.txt,id_rsa,a.txt}' }),
    read('project/link/private.txt'),
    call('copy_file', { from: '.nodgate/private.txt', to: 'copy' }),
    call('copy_file', { from: 'project/a.txt', to: '.nodgate/private.txt/below' }),
    call('send_file', { path: '.nodgate/private.txt' }),
    call('run_bash', { command: 'grep -r needle .' }),
    write('.nodgate/config.json'),
    write('.ssh/authorized_keys'),
  ]);
  const [searched, found, ...refused] = task.results.map(({ text }) => text);
  for (const text of [searched, found]) {
    expect(text).toContain('a.txt');
    expect(text).not.toMatch(/id_rsa|private/);
  }
  expect(refused).toEqual(Array(7).fill(expect.stringMatching(/^Refused/)));
});

test('an edit out of scope tells nothing about the file before an owner has approved', async () => {
  const world = await InProcessWorld.start();
  world.write('../diary.txt', 'dear diary');
  const guess = (old_text) => call('edit_file', { path: '../diary.txt', old_text, new_text: 'guessed' });
  const task = world.ask(guess('absent'), guess('dear'));
  world.telegram.press(await world.card('absent'), 'Deny');
  world.telegram.press(await world.card('dear'), 'Deny');
  await world.telegram.sees(task.answer);
  expect(task.results[0]).toEqual(task.results[1]);
});
