// Bundles src/ into dist/. Node opens a few chunks much faster than hundreds of modules, and whatever
// the source imports on first use stays a chunk of its own. Types are checked by `npm run check`.
import { chmodSync, rmSync } from 'node:fs';
import { build } from 'rolldown';

rmSync('dist', { recursive: true, force: true });
await build({
  input: { 'cli/main': 'src/cli/main.ts' },
  platform: 'node',
  external: /^[^./]/,
  // As deep as the source folders, so that `../..` is the package from either.
  output: { dir: 'dist', chunkFileNames: 'chunks/[name].js' },
});
chmodSync('dist/cli/main.js', 0o755);
