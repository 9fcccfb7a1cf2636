import type { Dirent } from 'node:fs';
import { join, resolve } from 'node:path';
import type { FileSystemAdapter } from 'tinyglobby';
import { z } from 'zod';
import { code } from '../../i18n/markdown.ts';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { isWithin, tildePath } from '../../system/paths.ts';
import { type CallContext, defineTool, type Tool } from '../contract.ts';
import { isStillReal, resolved, shortPath } from './disk.ts';
import { listing, previewLook, rootEntry, visibleEntries } from './folders.ts';
import { explaining } from './problems.ts';

const MAX_FOUND = 500;
const MAX_VISITED = 200_000;
/** Entered only when the pattern names them. */
const BULKY_FOLDERS = ['.git', 'node_modules'];

/** Parts a pattern into its fixed folder and the glob below that. */
function split(pattern: string): { base: string; glob: string } {
  const wildcard = pattern.search(/[*?[{]/);
  const start = pattern.lastIndexOf('/', wildcard === -1 ? pattern.length : wildcard) + 1;
  const glob = pattern.slice(start) || '*';
  if (/(^|[/{,])\.\.($|[/},])/.test(glob)) {
    throw new Problem(t('Put ".." before any wildcard in the pattern.', '模式中的“..”只能写在通配符之前。'));
  }
  return { base: pattern.slice(0, start) || '.', glob };
}

/** A link is found by its own name, like a file, and never followed. */
function asPlainEntry(entry: Dirent): Dirent {
  return entry.isSymbolicLink() ? Object.assign(entry, { isFile: () => true, isSymbolicLink: () => false }) : entry;
}

async function find(base: string, glob: string, context: CallContext, signal: AbortSignal): Promise<string> {
  const skipped = BULKY_FOLDERS.filter((name) => !glob.includes(name));
  let visited = 0;
  let incomplete = false;
  // The library sees the disk only through this, so no spelling of a pattern can take it out of `base`.
  const entriesOf = async (folder: string): Promise<Dirent[]> => {
    incomplete ||= visited > MAX_VISITED;
    if (visited > MAX_VISITED || signal.aborted || !isWithin(folder, base) || !isStillReal(folder)) return [];
    const { entries, cut } = await visibleEntries(folder, context);
    visited += entries.length;
    incomplete ||= cut;
    return entries.filter(({ name }) => !skipped.includes(name)).map(asPlainEntry);
  };
  // One folder at a time: a wide tree would otherwise use up the process's file descriptors.
  let queue = Promise.resolve<Dirent[]>([]);
  const readdir = (folder: string, _options: unknown, done: (error: null, entries: Dirent[]) => void): void => {
    queue = queue.then(() => entriesOf(resolve(folder))).catch(() => []);
    queue.then((entries) => done(null, entries));
  };
  const library = await import('tinyglobby');
  // Brackets of this kind are common in names, as in "report (1).pdf", and rare in globs.
  const found = await library.glob(glob.replace(/(?<!\\)[()]|^!/g, '\\$&'), {
    cwd: base,
    dot: true,
    onlyFiles: false,
    caseSensitiveMatch: false,
    expandDirectories: false,
    followSymbolicLinks: false,
    fs: { readdir } as FileSystemAdapter,
  });
  signal.throwIfAborted();
  const lines = found
    .filter((name) => isWithin(resolve(base, name), base) && resolve(base, name) !== base)
    .sort()
    .map((name) => shortPath(resolve(base, name), context.cwd) + (name.endsWith('/') ? '/' : ''));
  return listing(
    lines.slice(0, MAX_FOUND),
    incomplete || lines.length > MAX_FOUND,
    'There may be more. Narrow the pattern.',
  );
}

export function findFilesTool(): Tool {
  return defineTool({
    name: 'find_files',
    description:
      'Find files and folders by a glob such as src/**/*.{ts,js}, in any case. Skips .git and node_modules unless named.',
    input: z.object({ pattern: z.string().min(1).max(1000) }),
    keywords: 'glob name wildcard locate search 查找 寻找 搜索 文件 文件名 通配符',
    editable: 'pattern',
    plan({ pattern }, context) {
      const { base, glob } = split(pattern);
      const path = resolved(base, context);
      const look = async (signal: AbortSignal): Promise<string> =>
        rootEntry(path, context) ? find(path, glob, context, signal) : '';
      return {
        title: t('Find files', '查找文件'),
        subject: join(tildePath(path), glob),
        effects: [{ kind: 'read', path }],
        preview: () => previewLook(path, context, t(`Names like ${code(glob)}`, `名称匹配 ${code(glob)}`)),
        run: async (signal) => ({
          text: (await explaining(path, () => look(signal))) || '[Nothing found. Only **/ looks in subfolders.]',
        }),
      };
    },
  });
}
