import { execFileSync, spawnSync } from 'node:child_process';
import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LOOKS, LOOKS_THAT_ASK, NOT_LOOKS, SYSTEM_LOOKS } from './commands.ts';
import { makeWorld, SECRET } from './world.ts';

test('everyday looks need no card', () => {
  const { unasked } = makeWorld({ repository: true });
  const everyday = [...LOOKS, ...SYSTEM_LOOKS, ...LOOKS_THAT_ASK];
  const asking = everyday.filter((command) => !unasked(command));
  expect(asking).toEqual(LOOKS_THAT_ASK);
  expect(asking.length / everyday.length).toBeLessThan(0.05);
});

test('nothing else passes for a look', () => {
  const { unasked } = makeWorld({ repository: true });
  expect(NOT_LOOKS.filter((command) => unasked(command))).toEqual([]);
});

function snapshot(root) {
  return readdirSync(root, { recursive: true }).map((name) => {
    const stats = lstatSync(join(root, name));
    return [name, stats.mode, stats.mtimeMs, stats.isFile() && readFileSync(join(root, name), 'base64')];
  });
}

test('what passes for a look really changes nothing and shows no secret', () => {
  const { root, cwd, env, write, git, unasked } = makeWorld({ repository: true });
  write('app/src/a.ts', 'export const a = 2; // TODO\n');
  // Git rewrites an index that is as young as its files, to note that they are unchanged.
  execFileSync('find', ['.', '-name', '.git', '-prune', '-o', '-exec', 'touch', '-t', '202001010000', '{}', '+'], {
    cwd,
  });
  git('app', 'status');
  git('app', 'update-index', '-q', '--refresh');
  const before = snapshot(root);
  let answered = 0;
  for (const command of LOOKS.filter((each) => unasked(each))) {
    const run = spawnSync('bash', ['-c', command], { cwd, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'] });
    expect((run.stdout + run.stderr).includes(SECRET), command).toBe(false);
    if (run.stdout) answered++;
  }
  expect(snapshot(root)).toEqual(before);
  expect(answered).toBeGreaterThan(LOOKS.length * 0.75);
});
