// Bundles src/ into dist/. Node opens a few chunks much faster than hundreds of modules, and whatever
// the source imports on first use stays a chunk of its own. Types are checked by `npm run check`.
import { chmodSync, copyFileSync, rmSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { build } from 'rolldown';
import { build as buildPage } from 'vite';

/** Libraries of many modules that every start needs. */
const BUNDLED = ['zod', 'unbash'];
/** Each gets one chunk, of all that it imports and those before it do not. So a light command never loads the gateway. */
const LIGHTEST_FIRST = ['output', 'hook', 'mcp', 'status', 'start'];

const forNode = { platform: 'node', external: (id) => !(id.startsWith('.') || isAbsolute(id) || BUNDLED.includes(id)) };

rmSync('dist', { recursive: true, force: true });
await build({
  ...forNode,
  input: { 'cli/main': 'src/cli/main.ts' },
  output: {
    dir: 'dist',
    // As deep as the source folders, so that `../..` is the package from either.
    chunkFileNames: 'chunks/[name].js',
    codeSplitting: {
      groups: LIGHTEST_FIRST.map((name) => ({ name, test: new RegExp(`src[\\\\/]cli[\\\\/]${name}\\.ts$`) })),
    },
  },
});
// These run as processes of their own.
await build({
  ...forNode,
  input: {
    'plugins/host': 'src/tools/plugins/host.ts',
    'images/host': 'src/tools/images/ocr/host.ts',
    'browser/host': 'src/tools/browser/host/main.ts',
    'filters/flowchart': 'src/tools/flowchart/filter.ts',
    'filters/silk': 'src/gateway/voice/silk-filter.ts',
  },
  output: { dir: 'dist', chunkFileNames: 'host-chunks/[name].js' },
});
await buildPage({
  root: 'src/console/page',
  configFile: false,
  logLevel: 'warn',
  build: {
    outDir: '../../../dist/console',
    emptyOutDir: false,
    // The first with light-dark() and nested CSS.
    target: ['chrome123', 'firefox120', 'safari17.5'],
    // The content policy allows nothing inline.
    assetsInlineLimit: 0,
    modulePreload: false,
    license: { fileName: 'LICENSES.md' },
  },
});
for (const name of BUNDLED) copyFileSync(`node_modules/${name}/LICENSE`, `dist/LICENSE.${name}`);
chmodSync('dist/cli/main.js', 0o755);
