// `npm test` leaves out the slow e2e project, unless it is given files or projects to run.
import { spawnSync } from 'node:child_process';
import { parseCLI } from 'vitest/node';

const given = process.argv.slice(2);
const { filter, options } = parseCLI(['vitest', 'run', ...given]);
const projects = filter.length > 0 || options.project ? [] : ['--project=!e2e'];
const { status } = spawnSync(process.execPath, ['node_modules/vitest/vitest.mjs', 'run', ...projects, ...given], {
  stdio: 'inherit',
});
process.exit(status ?? 1);
