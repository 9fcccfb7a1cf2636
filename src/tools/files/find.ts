import { join, resolve } from 'node:path';
import { z } from 'zod';
import { code } from '../../i18n/markdown.ts';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { PathGlob } from '../../system/glob/path.ts';
import { tildePath } from '../../system/paths.ts';
import { yieldIfDue } from '../../system/time-slicer.ts';
import { type CallContext, defineTool, type Tool } from '../contract.ts';
import { isStillReal, resolvePath, shortPath } from './disk.ts';
import { listing, previewListing, rootEntry, visibleEntries } from './folders.ts';
import { withFileProblems } from './problems.ts';

const MAX_FOUND = 500;
const MAX_VISITED = 200_000;
const MAX_SEARCH_MS = 30_000;
/** Entered only when the pattern names them. */
const SKIPPED_FOLDERS = ['.git', 'node_modules'];

/** Splits a pattern into its fixed folder and the glob below that. */
function split(pattern: string): { base: string; glob: string } {
  const wildcard = pattern.search(/[*?[{]/);
  const start = pattern.lastIndexOf('/', wildcard === -1 ? pattern.length : wildcard) + 1;
  const glob = pattern.slice(start) || '*';
  if (/(^|[/{,])\.\.($|[/},])/.test(glob)) {
    throw new Problem(t('Put ".." before any wildcard in the pattern.', '模式中的“..”只能写在通配符之前。'));
  }
  return { base: pattern.slice(0, start) || '.', glob };
}

function compile(glob: string): PathGlob {
  try {
    return PathGlob.parse(glob);
  } catch (error) {
    throw new Problem(
      t('The braces give too many names. Use * in place of some.', '花括号展开后的名称太多，请把一部分换成 *。'),
      { cause: error },
    );
  }
}

/** Descends from `base` only by the names that it lists there, so no pattern can lead out of it. */
async function find(
  base: string,
  glob: PathGlob,
  skipped: string[],
  context: CallContext,
  signal: AbortSignal,
): Promise<string> {
  const deadline = AbortSignal.timeout(MAX_SEARCH_MS);
  const found: string[] = [];
  const folders = [{ folder: base, rest: glob }];
  let visited = 0;
  let incomplete = false;
  for (const { folder, rest } of folders) {
    await yieldIfDue(signal);
    const { entries, cut } = await entriesOf(folder, context);
    incomplete ||= cut;
    for (const entry of entries.filter(({ name }) => !skipped.includes(name))) {
      await yieldIfDue(signal);
      if (++visited > MAX_VISITED || deadline.aborted) return report(found, true, context);
      const path = join(folder, entry.name);
      // A link is found by its own name, like a file, and never followed.
      const { matches, below } = rest.step(entry.name, entry.isDirectory());
      if (matches) found.push(entry.isDirectory() ? `${path}/` : path);
      if (below) folders.push({ folder: path, rest: below });
    }
  }
  return report(found, incomplete, context);
}

/** A folder that cannot be read, or has just been replaced by a link, counts as empty. */
async function entriesOf(folder: string, context: CallContext): ReturnType<typeof visibleEntries> {
  const none = { entries: [], cut: false };
  try {
    return isStillReal(folder) ? await visibleEntries(folder, context) : none;
  } catch {
    return none;
  }
}

function report(found: string[], incomplete: boolean, context: CallContext): string {
  const lines = found
    .sort()
    .slice(0, MAX_FOUND)
    .map((path) => shortPath(resolve(path), context.cwd) + (path.endsWith('/') ? '/' : ''));
  return listing(lines, incomplete || found.length > MAX_FOUND, 'There may be more. Narrow the pattern.');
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
      const path = resolvePath(base, context);
      const compiled = compile(glob);
      const skipped = SKIPPED_FOLDERS.filter((name) => !glob.includes(name));
      const search = async (signal: AbortSignal): Promise<string> =>
        rootEntry(path, context) ? find(path, compiled, skipped, context, signal) : '';
      return {
        title: t('Find files', '查找文件'),
        subject: join(tildePath(path), glob),
        effects: [{ kind: 'read', path }],
        preview: () => previewListing(path, context, t(`Names like ${code(glob)}`, `名称匹配 ${code(glob)}`)),
        run: async (signal) => ({
          text:
            (await withFileProblems(path, () => search(signal))) || '[Nothing found. Only **/ looks in subfolders.]',
        }),
      };
    },
  });
}
