import { execFileSync, spawnSync } from 'node:child_process';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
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
    const sources = ['src/tools/files/index.ts', '--outDir', join(workspace.root, 'src')];
    execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', ...compile.split(' '), ...sources]);
    symlinkSync(resolve('node_modules'), join(workspace.root, 'node_modules'));
    writeFileSync(join(workspace.root, 'package.json'), '{"type":"module"}');
    const script = `
      import fs from 'node:fs';
      import { syncBuiltinESMExports } from 'node:module';
      import { Database } from './src/store/database.js';
      import { fileTools } from './src/tools/files/index.js';
      import { Journal } from './src/tools/files/journal.js';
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
