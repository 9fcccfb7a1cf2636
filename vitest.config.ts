import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';

const installed = process.env.NODGATE_BIN;

export default defineConfig({
  test: {
    // It is compiled for one version of Node, so tests of an installed copy share that copy's.
    alias: installed ? { 'better-sqlite3': createRequire(resolve(installed)).resolve('better-sqlite3') } : {},
    include: ['test/**/*.test.ts'],
    maxWorkers: Math.max(2, availableParallelism() - 1),
    testTimeout: 120_000,
    hookTimeout: 30_000,
    expect: { poll: { timeout: 20_000 } },
    setupFiles: ['test/setup.ts'],
  },
});
