// A test file's suffix says which project it belongs to. See docs/develop/testing.md.
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import { defaultExclude, defineConfig } from 'vitest/config';

const installed = process.env.NODGATE_BIN;

const SMOKE = 'test/**/*.smoke.test.ts';
const E2E = 'test/**/*.e2e.test.ts';

export default defineConfig({
  test: {
    // It is compiled for one version of Node, so tests of an installed copy share that copy's.
    alias: installed ? { 'better-sqlite3': createRequire(resolve(installed)).resolve('better-sqlite3') } : {},
    maxWorkers: Math.max(2, availableParallelism() - 1),
    testTimeout: 120_000,
    hookTimeout: 30_000,
    expect: { poll: { timeout: 20_000 } },
    setupFiles: ['test/setup.ts'],
    projects: [
      {
        extends: true,
        test: {
          name: 'in-process',
          provide: { inProcessOnly: !installed },
          env: { TZ: 'UTC' },
          include: ['test/**/*.test.ts'],
          exclude: [...defaultExclude, SMOKE, E2E],
        },
      },
      { extends: true, test: { name: 'smoke', include: [SMOKE] } },
      { extends: true, test: { name: 'e2e', include: [E2E] } },
    ],
  },
});
