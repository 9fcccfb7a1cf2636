import { appendFileSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { makeWorld } from './world.ts';

function withConfig(text) {
  const world = makeWorld({ repository: true });
  appendFileSync(`${world.cwd}/.git/config`, `${text}\n`);
  return world;
}

test.each([
  '[core]\n\tfsmonitor = ./x',
  '[CORE] FsMonitor=./x',
  '[user][core]fsmonitor=./x',
  '[user]\nname = a\\\n[core]\nfsmonitor = ./x',
  '[core]\npager = ./x',
  '[core]\nworktree = ../../outside',
  '[diff]\nexternal = ./x',
  '[diff "pdf"]\ntextconv = ./x',
  '[diff.pdf]\ncommand = ./x',
  '[filter "a"]\nclean = ./x',
  '[gpg]\nprogram = ./x',
  '[log]\nshowSignature',
  '[format]\npretty = %"G"?',
  '[remote "origin"]\npromisor = true',
  '[include]\npath = config',
])('a repository with %j is not read unasked', (text) => {
  expect(withConfig(text).unasked('git status')).toBe(false);
});

test('ordinary settings and hooks cost no card', () => {
  const { write, unasked } =
    withConfig(`[core]\n\thooksPath = .husky/_\n[remote "origin"]\n\turl = git@example.com:a.git
    [branch "main"] # tracked\n\tremote = origin\n[alias]\n\tst = !./x\n[include]\n\tpath = missing`);
  write('app/.husky/_/pre-commit');
  expect(unasked('git status')).toBe(true);
  write('app/.husky/_/post-index-change');
  expect(unasked('git status')).toBe(false);
});

test('included files count', () => {
  const { write, unasked, analyse } = withConfig('[includeIf "onbranch:main"]\npath = ../shared.cfg');
  expect(analyse('echo x > shared.cfg; git diff').commands[1].readOnly).toBe(false);
  write('app/shared.cfg', '[diff]\nexternal = ./x\n');
  expect(unasked('git diff')).toBe(false);
});

test('a submodule counts, even one that .gitmodules does not list', () => {
  const { git, commitAll, write, unasked } = makeWorld();
  write('app/vendor/库/a.txt');
  commitAll('app/vendor/库');
  commitAll('app');
  expect(unasked('git status')).toBe(true);
  git('app/vendor/库', 'config', 'core.fsmonitor', './x');
  expect(unasked('git status')).toBe(false);
});

test('a bare repository among the files, or a broken .git, is not trusted', () => {
  const { git, write, unasked } = makeWorld({ repository: true });
  git('app', 'init', '--bare', 'planted');
  write('app/src/.git/config');
  expect([unasked('git -C planted log'), unasked('cd src && git log')]).toEqual([false, false]);
});

test('a linked work tree is read as itself, and a .git that merely points elsewhere as that place', () => {
  const { root, git, write, unasked } = makeWorld({ repository: true });
  git('app', 'worktree', 'add', '../linked');
  write('outside/.git', `gitdir: ${root}/app/.git\n`);
  expect(unasked('git log', { cwd: `${root}/linked` })).toBe(true);
  expect(unasked('git log', { cwd: `${root}/outside` })).toBe(false);
});

test('a working folder inside a repository may look at it', () => {
  const { cwd, unasked } = makeWorld({ repository: true });
  expect(unasked('git status && git log -p && git diff', { cwd: `${cwd}/src` })).toBe(true);
  expect(unasked('git status', { env: { GIT_DIR: '/elsewhere' } })).toBe(false);
});

test('a repository of dotfiles is read as a whole', () => {
  const { cwd, home, link, write, commitAll, analyse, unasked } = makeWorld({ repository: true });
  link('home/.aws', '../app/src/lib');
  expect(unasked('git log -p', { cwd: `${cwd}/src` })).toBe(false);
  write('home/notes/a.txt');
  commitAll('home');
  expect(analyse('git log -p', { cwd: `${home}/notes` }).reads).toEqual([{ path: home, recursive: true }]);
});

/** Every file now looks long settled, so that what it says is kept. */
function ageAllFiles() {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 60_000 });
  onTestFinished(() => vi.useRealTimers());
}

test('a changed config is noticed, even with its size and time kept', () => {
  const { cwd, write, unasked } = withConfig('[core]\neditor = ./x');
  const config = `${cwd}/.git/config`;
  const time = new Date(2020, 0);
  utimesSync(config, time, time);
  ageAllFiles();
  expect(unasked('git status')).toBe(true);
  const { size, ctimeMs } = statSync(config);
  write('app/.git/config', readFileSync(config, 'utf8').replace('editor', 'pager '));
  // The disk's clock must tick once, as it always has by the time that a file has settled.
  do utimesSync(config, time, time);
  while (statSync(config).ctimeMs === ctimeMs);
  expect(statSync(config).size).toBe(size);
  expect(unasked('git status')).toBe(false);
});

test('a submodule added later, or a link turned to another config, is noticed', () => {
  const { cwd, git, commitAll, write, link, unasked } = makeWorld({ repository: true });
  ageAllFiles();
  write('app/vendor/a.txt');
  commitAll('app/vendor');
  git('app/vendor', 'config', 'core.fsmonitor', 'true');
  expect(unasked('git status')).toBe(true);
  git('app', 'add', 'vendor');
  expect(unasked('git status')).toBe(false);

  write('harmless.cfg');
  write('harmful.cfg', '[core]\npager = ./x\n');
  const verdicts = ['harmless.cfg', 'harmful.cfg'].map((target) => {
    rmSync(`${cwd}/vendor/.git/config`);
    link('app/vendor/.git/config', `../../../${target}`);
    return unasked('git status');
  });
  expect(verdicts).toEqual([true, false]);
});
