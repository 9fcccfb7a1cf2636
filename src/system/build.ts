// All of a build but its entry lies in a folder of dist/ that is named for its content. So a process that outlives a
// rebuild or an upgrade finds its own code or none, and never runs a mix of two builds.
import { existsSync, readFileSync } from 'node:fs';
import { Problem } from '../i18n/problem.ts';
import { t } from '../i18n/text.ts';
import { packagePath } from './package.ts';

export const ENTRY = packagePath('dist/cli/main.js');

export const RESTART_NEEDED = t(
  'Nodgate was updated or rebuilt while running. Restart it on the computer. Until then, some features do not work.',
  'Nodgate 在运行期间被升级或重新构建了。请在电脑上重启它，在此之前部分功能无法使用。',
);

/** The folder that the entry loads from. Nothing while there is no entry, as in the middle of an installation. */
function installedBuild(): string | undefined {
  try {
    const entry = readFileSync(ENTRY, 'utf8');
    return entry ? (/"\.\.\/([\w-]+)\//.exec(entry)?.[1] ?? '') : undefined;
  } catch {
    return undefined;
  }
}

const BUILD = installedBuild();
const loadedChunks = new Map<string, unknown>();

/** `missing` can be temporary: the same build may be being reinstalled. */
export function buildState(): 'current' | 'replaced' | 'missing' {
  const installed = installedBuild();
  return installed === BUILD ? 'current' : installed === undefined ? 'missing' : 'replaced';
}

/** A file of this process's own build. Throws a `Problem` if that build is gone. */
export function buildPath(name: string): string {
  const folder = packagePath(`dist/${BUILD}/`);
  if (!existsSync(folder)) throw new Problem(RESTART_NEEDED);
  return folder + name;
}

/** scripts/build.mjs puts this around each `import()` of our own code, so that a missing chunk says what to do. */
export async function loadChunk(key: string, load: () => Promise<unknown>): Promise<unknown> {
  if (!loadedChunks.has(key)) {
    // Before the import, since Node can remember a failed one even after the file is back.
    buildPath('');
    loadedChunks.set(key, await load());
  }
  return loadedChunks.get(key);
}
