import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import fc from 'fast-check';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { openWorkspace } from './workspace.ts';

/** The real file system, with a hook before each step that changes it. */
const disk = vi.hoisted(() => ({ before: undefined }));
vi.mock('node:fs', async (original) => {
  const fs = await original();
  const steps = 'accessSync mkdirSync openSync writeFile writeFileSync fsync fsyncSync renameSync rmSync rmdirSync';
  const hooked =
    (name) =>
    (...input) => {
      disk.before?.(name, ...input);
      return fs[name](...input);
    };
  return { ...fs, ...Object.fromEntries(steps.split(' ').map((name) => [name, hooked(name)])) };
});
afterEach(() => {
  disk.before = undefined;
});

const batchFor = (names) => ({ edits: names.map((path) => ({ path, old_text: 'old', new_text: 'new' })) });
const filesWith = (names, word) => Object.fromEntries(names.map((name) => [name, `${word} ${name}`]));
const NAMES = ['a', 'b', 'c'];

/** From the `count`th step that `matches` on, neither the disk nor the database takes anything more. */
async function crashing(workspace, count, work, matches = () => true) {
  let left = count;
  disk.before = (name) => {
    if (left > 0 && (!matches(name) || --left > 0)) return;
    workspace.db.close();
    throw new Error('The process is dead');
  };
  try {
    await work();
  } catch (error) {
    if (left > 0) throw error;
  } finally {
    disk.before = undefined;
  }
}

function failing(step, count, code) {
  let left = count;
  disk.before = (name) => {
    if (name === step && --left === 0) throw Object.assign(new Error(code), { code });
  };
}

describe('a batch', () => {
  test('is all or nothing wherever it is cut off, even if the recovery is cut off too', async () => {
    const outcomes = new Set();
    await fc.assert(
      fc.asyncProperty(
        fc.subarray(NAMES, { minLength: 1 }),
        fc.integer({ min: 1, max: 30 }),
        fc.integer({ min: 1, max: 16 }),
        async (names, step, recoveryStep) => {
          const workspace = openWorkspace(filesWith(names, 'old'));
          const plan = workspace.plan('edit_files', batchFor(names));
          await plan.preview();
          let word = 'old';
          await crashing(workspace, step, async () => {
            await workspace.run(plan);
            word = 'new';
          });
          workspace.reopen();
          await crashing(workspace, recoveryStep, () => workspace.journal.recover());
          workspace.restart();
          expect(workspace.tree()).toEqual(filesWith(names, word));
          outcomes.add(word);
          workspace.db.close();
        },
      ),
    );
    expect(outcomes.size).toBe(2);
  });

  test('is rolled back after kill -9 between two renames', () => {
    const workspace = openWorkspace(filesWith(NAMES, 'old'));
    workspace.db.close();
    const compile = '--ignoreConfig --noCheck --rewriteRelativeImportExtensions --module nodenext --rootDir src';
    const sources = ['src/tools/files/index.ts', '--outDir', workspace.root];
    execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', ...compile.split(' '), ...sources]);
    symlinkSync(resolve('node_modules'), join(workspace.root, 'node_modules'));
    writeFileSync(join(workspace.root, 'package.json'), '{"type":"module"}');
    const script = `
      import fs from 'node:fs';
      import { syncBuiltinESMExports } from 'node:module';
      import { Database } from './store/database.js';
      import { fileTools } from './tools/files/index.js';
      import { Journal } from './tools/files/journal.js';
      const rename = fs.renameSync;
      fs.renameSync = (from, to) => (to.endsWith('c') ? process.kill(process.pid, 'SIGKILL') : rename(from, to));
      syncBuiltinESMExports();
      const db = new Database('state.db');
      const tool = fileTools(db, new Journal(db)).find(({ name }) => name === 'edit_files');
      await tool.plan(${JSON.stringify(batchFor(NAMES))}, { ...${JSON.stringify(workspace.context)}, mask: String, isSecret: () => false }).run(new AbortController().signal);`;
    const child = spawnSync(process.execPath, ['--input-type=module', '-e', script], { cwd: workspace.root });
    expect(child.signal, String(child.stderr)).toBe('SIGKILL');
    expect(workspace.tree()).toMatchObject({ a: 'new a', b: 'new b', c: 'old c' });
    workspace.restart();
    expect(workspace.tree()).toEqual(filesWith(NAMES, 'old'));
  });

  test('is rolled back around what someone changed after the crash', async () => {
    const workspace = openWorkspace(filesWith(NAMES, 'old'));
    await crashing(
      workspace,
      3,
      () => workspace.call('edit_files', batchFor(NAMES)),
      (name) => name === 'renameSync',
    );
    workspace.put('a', 'mine');
    workspace.put('c', 'new c');
    workspace.restart();
    expect(workspace.tree()).toEqual({ a: 'mine', b: 'old b', c: 'new c' });
  });

  test.each([
    ['writeFile', 'ENOSPC', 'the disk is full'],
    ['accessSync', 'EACCES', 'permission denied'],
    ['renameSync', 'EPERM', 'permission denied'],
  ])('leaves files as they were when %s fails with %s', async (step, code, message) => {
    const workspace = openWorkspace(filesWith(NAMES, 'old'));
    failing(step, 3, code);
    await expect(workspace.call('edit_files', batchFor(NAMES))).rejects.toThrow(message);
    expect(workspace.tree()).toEqual(filesWith(NAMES, 'old'));
  });

  test('writes nothing once stopped', async () => {
    const workspace = openWorkspace(filesWith(NAMES, 'old'));
    const stop = new AbortController();
    disk.before = (name) => name === 'fsync' && stop.abort();
    await expect(workspace.run(workspace.plan('edit_files', batchFor(NAMES)), stop.signal)).rejects.toThrow('aborted');
    expect(workspace.tree()).toEqual(filesWith(NAMES, 'old'));
  });
});

describe('undo', () => {
  const write = (workspace, path, content) => workspace.call('write_file', { path, content });

  test('goes back a turn at a time, for one session, across a restart', async () => {
    const workspace = openWorkspace({ a: '', b: 'b' });
    chmodSync(workspace.path('a'), 0o640);
    await write(workspace, 'a', 'first');
    workspace.context.turnId = 2;
    for (const content of ['second', 'third'])
      for (const path of ['a', 'new/deep/c']) await write(workspace, path, content);
    Object.assign(workspace.context, { sessionId: 2, turnId: 3 });
    await write(workspace, 'b', 'other session');
    workspace.restart();
    expect(await workspace.journal.undo(1)).toEqual({
      restored: [workspace.path('a')],
      removed: [workspace.path('new/deep/c')],
      skipped: [],
    });
    expect(workspace.tree()).toEqual({ a: 'first', b: 'other session' });
    await workspace.journal.undo(1);
    expect(workspace.tree()).toEqual({ a: '', b: 'other session' });
    expect(statSync(workspace.path('a')).mode & 0o777).toBe(0o640);
    expect(await workspace.journal.undo(1)).toBeUndefined();
  });

  test('skips what was changed, deleted, replaced by a link or too big to keep', async () => {
    const workspace = openWorkspace({ ...filesWith(NAMES, 'old'), same: 'new c' });
    workspace.put('big', 'x', 2 * 1024 ** 3);
    await workspace.call('edit_files', batchFor(NAMES));
    await workspace.call('copy_file', { from: 'a', to: 'big' });
    workspace.put('a', 'mine');
    for (const name of ['b', 'c']) rmSync(workspace.path(name));
    symlinkSync('same', workspace.path('c'));
    expect(await workspace.journal.undo(1)).toEqual({
      restored: [],
      removed: [],
      skipped: [...NAMES, 'big'].map(workspace.path),
    });
    expect(workspace.tree()).toEqual({ a: 'mine', big: 'new a', c: null, same: 'new c' });
  });

  test('goes back only as far as a change that someone made in the middle of the turn', async () => {
    const workspace = openWorkspace({ a: 'old' });
    await write(workspace, 'a', 'first');
    workspace.put('a', 'mine');
    await workspace.call('read_file', { path: 'a' });
    await write(workspace, 'a', 'second');
    expect(await workspace.journal.undo(1)).toEqual({
      restored: [workspace.path('a')],
      removed: [],
      skipped: [workspace.path('a')],
    });
    expect(workspace.tree()).toEqual({ a: 'mine' });
  });

  test('removes a big copy', async () => {
    const workspace = openWorkspace();
    workspace.put('big', 'x', 9 * 1024 ** 2);
    await workspace.call('copy_file', { from: 'big', to: 'copy' });
    expect((await workspace.journal.undo(1)).removed).toEqual([workspace.path('copy')]);
  });

  test('can be tried again after a full disk', async () => {
    const workspace = openWorkspace(filesWith(NAMES, 'old'));
    await workspace.call('edit_files', batchFor(NAMES));
    failing('writeFileSync', 2, 'ENOSPC');
    await expect(workspace.journal.undo(1)).rejects.toThrow('the disk is full');
    expect((await workspace.journal.undo(1)).restored).toEqual([workspace.path('b')]);
    expect(workspace.tree()).toEqual(filesWith(NAMES, 'old'));
  });

  test('forgets turns after two weeks', async () => {
    const workspace = openWorkspace();
    await write(workspace, 'a', 'long ago');
    vi.setSystemTime(Date.now() + 15 * 24 * 3_600_000);
    onTestFinished(() => vi.useRealTimers());
    workspace.context.turnId = 2;
    await write(workspace, 'b', 'today');
    await workspace.journal.undo(1);
    expect(await workspace.journal.undo(1)).toBeUndefined();
    expect(workspace.tree()).toEqual({ a: 'long ago' });
  });
});
