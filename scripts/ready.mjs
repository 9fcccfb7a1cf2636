// Installs and builds only what is out of date, so that `npm start` and `npm test` work in a fresh clone.
import { execSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  execSync('npm install --include=dev --no-save', { stdio: 'inherit' });
}
const sources = ['src', 'tsconfig.json', ...readdirSync('src', { recursive: true }).map((name) => join('src', name))];
const builtAt = changedAt('dist/cli/main.js');
if (sources.some((path) => changedAt(path) > builtAt)) await import('./build.mjs');
