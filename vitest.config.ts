// A test file's path says which project it belongs to. See docs/develop/testing.md.
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import { defaultExclude, defineConfig } from 'vitest/config';

const installed = process.env.NODGATE_BIN;

const DOCUMENT_HOST = 'test/support/document-host.ts';

const E2E = ['test/**/*.e2e.test.ts'];
const SMOKE = ['test/**/*.smoke.test.ts'];
const JOURNEYS = ['test/journeys/*.test.ts', 'test/**/*journeys.test.ts'];

const project = (name, include, exclude = [], options = {}) => ({
  extends: true,
  test: { name, include, exclude: [...defaultExclude, ...exclude], ...options },
});

export default defineConfig({
  test: {
    alias: {
      './host-program.ts': resolve(DOCUMENT_HOST),
      // It is compiled for one version of Node, so tests of an installed copy share that copy's.
      ...(installed && { 'better-sqlite3': createRequire(resolve(installed)).resolve('better-sqlite3') }),
    },
    globalSetup: [DOCUMENT_HOST],
    // Tests often wait for a timer or a child process, so one more worker than cores keeps every core busy.
    maxWorkers: availableParallelism() + 1,
    testTimeout: 120_000,
    hookTimeout: 30_000,
    expect: { poll: { timeout: 20_000 } },
    setupFiles: ['test/setup.ts'],
    projects: [
      project('unit', ['test/**/*.test.ts'], [...JOURNEYS, ...SMOKE, ...E2E], { provide: { inProcessOnly: true } }),
      project('journeys', JOURNEYS, [...SMOKE, ...E2E], {
        provide: { inProcessOnly: !installed },
        // Loading the whole gateway takes longer than most files' tests, so each worker does it once.
        isolate: false,
        // The gateway caches the machine's time zone, so it must be the same before, during and after a journey.
        env: { TZ: 'UTC' },
      }),
      project('smoke', SMOKE),
      project('e2e', E2E),
    ],
  },
});
