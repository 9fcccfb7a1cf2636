import { execFile } from 'node:child_process';
import { appendFileSync, cpSync, readdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/util.ts';

test('a build keeps its name until any of its code changes, and leaves no other behind', {
  timeout: 180_000,
}, async () => {
  const cwd = scratchFolder();
  for (const name of ['src', 'scripts', 'package.json', 'tsconfig.json'])
    cpSync(name, join(cwd, name), { recursive: true });
  symlinkSync(resolve('node_modules'), join(cwd, 'node_modules'));
  const build = async (env = {}) => {
    await promisify(execFile)(process.execPath, ['scripts/build.mjs'], {
      cwd,
      env: { PATH: process.env.PATH, ...env },
    });
    return readdirSync(join(cwd, 'dist')).filter((name) => name !== 'cli');
  };
  const first = await build();
  expect(await build({ NODE_ENV: 'development' })).toEqual(first);
  appendFileSync(join(cwd, 'src/features/plugins/plugin-host.entry.ts'), "process.title = 'changed';\n");
  const next = await build();
  expect(next).toEqual([expect.stringMatching(/^build-/)]);
  expect(next).not.toEqual(first);
});
