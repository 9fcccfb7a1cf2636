import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from './support/util.ts';

/** Runs the check on a source tree, given as each file's one import. */
function check(imports) {
  const cwd = scratchFolder();
  for (const [file, target] of Object.entries(imports)) {
    mkdirSync(dirname(join(cwd, 'src', file)), { recursive: true });
    writeFileSync(join(cwd, 'src', file), `import type { A } from '${target}';`);
  }
  return spawnSync(process.execPath, [resolve('scripts/check-imports.mjs')], { cwd, encoding: 'utf8' });
}

test('the list and the CLI may reach into a feature, and a feature into itself and the core', () => {
  const { status } = check({
    'features/list.ts': './one/index.ts',
    'features/one/index.ts': './store.ts',
    'features/one/store.ts': '../../gateway/core.ts',
    'cli/backup.ts': '../features/one/store.ts',
  });
  expect(status).toBe(0);
});

test.each([
  ['the core imports a feature', { 'gateway/core.ts': '../features/one/index.ts' }, 'may not import'],
  ['the core imports the list', { 'gateway/core.ts': '../features/list.ts' }, 'may not import'],
  ['a feature imports another', { 'features/one/index.ts': '../one-more/index.ts' }, 'may not import'],
  ['a feature imports the list', { 'features/one/index.ts': '../list.ts' }, 'may not import'],
  ['features share a loose file', { 'features/one/index.ts': '../shared.ts' }, 'may not import'],
  ['the list goes past an index', { 'features/list.ts': './one/store.ts' }, 'may not import'],
  ['an import points up', { 'tools/a.ts': '../agent/b.ts' }, 'may not import'],
  ['types import each other', { 'agent/a.ts': './b.ts', 'agent/b.ts': './a.ts' }, 'import cycle'],
  ['the core names a platform', { 'agent/a.ts': 'telegram' }, 'names a platform'],
])('it fails when %s', (_, imports, fault) => {
  expect(check(imports)).toMatchObject({ status: 1, stdout: expect.stringContaining(fault) });
});
