// npm runs this before it packs or links the package, and after it has installed a clone's dependencies.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// npm builds a git dependency with a second npm, which inherits --global. That one gets no build tools, and puts a link
// to its temporary clone in the place that the first is still filling.
if (process.env._PACOTE_NO_PREPARE_ && process.env.npm_config_global === 'true') {
  console.error(`npm cannot build a package from a git URL during a global install. Pack it first:

  npm install -g --allow-scripts=better-sqlite3 "$(npm pack --silent <git URL>)"
`);
  process.exit(1);
}

if (existsSync('node_modules/rolldown')) await import('./build.mjs');
// A fresh clone. The install runs this script again, and stdout is kept for the name that `npm pack` prints.
else execSync('npm ci --include=dev --no-global --no-dry-run', { stdio: ['ignore', 2, 2] });
