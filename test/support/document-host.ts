// Bundles the document readers before a run, and stands in for src/documents/host-program.ts. So a test in process
// reads with today's source, in the real child process, and needs no build.
import { isAbsolute, resolve } from 'node:path';

/** As deep as a build's files, and where they find the packages. */
const FOLDER = resolve(import.meta.dirname, '../../node_modules/.document-host');

export const hostFile = () => `${FOLDER}/host.mjs`;

export async function setup() {
  const { build } = await import('rolldown');
  await build({
    platform: 'node',
    external: (id) => !(id.startsWith('.') || isAbsolute(id)),
    input: resolve(import.meta.dirname, '../../src/documents/document-host.entry.ts'),
    output: { dir: FOLDER, entryFileNames: 'host.mjs', chunkFileNames: '[name].mjs' },
  });
}
