// What a checkpoint leaves out, and what happens when that changes.
import * as fs from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { needsGit } from '../support/programs.ts';
import { asOrdinaryUser, Rig } from './support.ts';

const SMALL = { limits: { bytes: 1000, entries: 30 } };
const GIT = 'git -c user.name=a -c user.email=a@example.test -c protocol.file.allow=always';
const many = (folder, count) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`${folder}/${n}`, 'x']));

describe('a folder that is too big', () => {
  test.each([
    ['bytes', { 'data/0': 'x'.repeat(2000) }],
    ['files', many('data', 40)],
  ])('by its %s is read-only to unasked commands, and an approved change is reported', async (_, files) => {
    const rig = Rig.start({ ...files, 'src/a': 'old' }, SMALL);
    expect(await rig.readOnly()).toEqual(['data']);
    await rig.command(1, 'echo new | tee src/a data/more');
    expect(rig.summary(1)).toMatch(/cannot be undone: `data`\n1 file,/);
    expect(await rig.undo(1)).toEqual({ written: ['src/a'], notHeld: ['data'] });
  });

  test('after a command keeps its files, and those that the command changed are put back', async () => {
    const rig = Rig.start(many('data', 3), SMALL);
    await rig.command(1, 'rm data/0; echo new > data/1; touch data/n{1..40}');
    expect(await rig.undo(1)).toEqual({ written: ['data/0', 'data/1'], notHeld: ['data'] });
    expect([0, 1, 2].map((n) => rig.read(`data/${n}`))).toEqual(['x', 'x', 'x']);
  });

  test("only before a command does not have its remaining files taken for the task's", async () => {
    const rig = Rig.start({ ...many('data', 40), 'data/deep/kept': 'x' }, SMALL);
    await rig.command(1, 'rm data/??');
    const later = rig.tree();
    expect([await rig.undo(1), rig.tree()]).toEqual([{ notHeld: ['data'] }, later]);
    await rig.command(2, 'rm data/deep/kept');
    expect(await rig.undo(2)).toEqual({ written: ['data/deep/kept'] });
  });

  test("still has a file tool's write taken back", async () => {
    const rig = Rig.start(many('data', 40), SMALL);
    await rig.tool(1, 'data/0', 'new');
    expect([await rig.undo(1), rig.read('data/0')]).toEqual([{ written: ['data/0'] }, 'x']);
  });
});

test('a big file whose folder an unasked command has moved is not deleted', async () => {
  const rig = Rig.start({ 'data/big': '' });
  fs.truncateSync(rig.path('data/big'), 9 * 1024 ** 2);
  await rig.command(1, 'mv data moved', { sandboxed: true });
  expect(await rig.undo(1)).toEqual({ notHeld: ['data/big', 'moved/big'] });
  expect(fs.existsSync(rig.path('moved/big'))).toBe(true);
});

test.each([
  ['listed', 0o000],
  ['entered', 0o644],
])('the files of a folder that cannot be %s count neither as deleted nor, later, as new', async (_, mode) => {
  await asOrdinaryUser();
  const rig = Rig.start({ 'docs/a': 'mine' });
  await rig.command(1, () => fs.chmodSync(rig.path('docs'), mode));
  await rig.command(2, () => fs.chmodSync(rig.path('docs'), 0o755));
  for (const task of [2, 1]) {
    expect(rig.summary(task)).toMatch(/cannot be undone: `docs`$/);
    expect([await rig.undo(task), await rig.redo(task)]).toEqual([{ notHeld: ['docs'] }, { notHeld: ['docs'] }]);
  }
  expect(rig.read('docs/a')).toBe('mine');
});

describe('with git', () => {
  test('a folder that it begins or ceases to ignore has not changed by that', async () => {
    needsGit();
    const rig = Rig.start({ '.gitignore': '', 'dist/a': 'old', 'dist/deep/b': 'kept' });
    rig.sh('git init');
    await rig.command(1, 'echo dist > .gitignore; echo new > dist/a');
    await rig.command(2, ': > .gitignore');
    expect(await rig.undo(2)).toEqual({ written: ['.gitignore'] });
    expect(await rig.undo(1)).toEqual({ written: ['.gitignore', 'dist/a'] });
    expect([rig.read('dist/a'), rig.read('dist/deep/b')]).toEqual(['old', 'kept']);
  });

  test("a submodule's files are held, by its own ignore rules", async () => {
    needsGit();
    const rig = Rig.start({ '../lib/a': 'old', '../lib/.gitignore': 'dist' });
    rig.sh(`(cd ../lib; git init; git add .; ${GIT} commit -m a); git init; ${GIT} submodule add "$PWD/../lib"`);
    rig.write('lib/dist/out', 'built');
    await rig.command(1, 'rm -r lib');
    expect(await rig.undo(1)).toEqual({ written: ['lib/.git', 'lib/.gitignore', 'lib/a'], toRebuild: ['lib/dist'] });
    expect(rig.sh('git -C lib status --short; cat lib/a')).toBe('old');
  });
});

test('a task that only installed packages is not reported as undone', async () => {
  const rig = Rig.start();
  await rig.command(1, 'mkdir -p node_modules/p');
  await rig.undo(1);
  expect([rig.reports[0].restored, rig.checkpoints.log.find(1).undone]).toEqual([undefined, undefined]);
});

test("a project that holds the gateway's home and the sessions' folders has neither recorded", async () => {
  const rig = Rig.start({ a: 'old' }, { home: '.nodgate' });
  vi.stubEnv('HOME', rig.path('user'));
  onTestFinished(() => vi.unstubAllEnvs());
  rig.write('user/Nodgate/Sessions/one/log', 'old');
  await rig.command(1, 'echo new | tee a .nodgate/config.json user/Nodgate/Sessions/one/log');
  expect(await rig.undo(1)).toEqual({ written: ['a'] });
});
