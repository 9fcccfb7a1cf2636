// Bundles the document readers and the picture filter before a run, and stands in for src/documents/host-program.ts.
// So a test in process reads with today's source, in the real child process, and needs no build.
import { isAbsolute, resolve } from 'node:path';

/** As deep as a build's files, and where they find the packages. */
const FOLDER = resolve(import.meta.dirname, '../../node_modules/.document-host');

export const hostFile = (name) => `${FOLDER}/${name}.entry.mjs`;

export async function setup() {
  const { build } = await import('rolldown');
  await build({
    platform: 'node',
    external: (id) => !(id.startsWith('.') || isAbsolute(id)),
    input: ['document-host', 'picture-filter'].map((name) =>
      resolve(import.meta.dirname, `../../src/documents/${name}.entry.ts`),
    ),
    output: { dir: FOLDER, entryFileNames: '[name].mjs', chunkFileNames: '[name].mjs' },
  });
}
