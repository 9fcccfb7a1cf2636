// Bundles src/ into dist/. Node opens a few chunks much faster than hundreds of modules, and whatever
// the source imports on first use stays a chunk of its own. Types are checked by `npm run check`.
import { chmodSync, copyFileSync, rmSync } from 'node:fs';
import { build } from 'rolldown';
import { build as buildPage } from 'vite';

rmSync('dist', { recursive: true, force: true });
await build({
  input: {
    'cli/main': 'src/cli/main.ts',
    'plugins/host': 'src/tools/plugins/host.ts',
    'images/host': 'src/tools/images/ocr/host.ts',
    'browser/host': 'src/tools/browser/host/main.ts',
    'filters/flowchart': 'src/tools/flowchart/filter.ts',
    'filters/silk': 'src/gateway/voice/silk-filter.ts',
  },
  platform: 'node',
  // zod is some hundred modules on the start path, so it alone is bundled too.
  external: /^(?!zod$)[^./]/,
  // As deep as the source folders, so that `../..` is the package from either.
  output: { dir: 'dist', chunkFileNames: 'chunks/[name].js' },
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
copyFileSync('node_modules/zod/LICENSE', 'dist/LICENSE.zod');
chmodSync('dist/cli/main.js', 0o755);
