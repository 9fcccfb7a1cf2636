// A reading git command is only as harmless as its repository, which may have come from anyone. The user's own
// global config is trusted, as their PATH is.
import { join } from 'node:path';
import { isWithin, realPath } from '../../../system/paths.ts';
import { ancestors, attempt, entryExists, listFolder, statOf } from '../disk.ts';
import type { Place } from '../line.ts';
import type { Call } from '../programs/program.ts';
import { isKnown } from '../words/pattern.ts';
import { isHarmless, readSettings, readSmall, settingPath } from './config.ts';

const REDIRECTING = /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|(ALTERNATE_)?OBJECT_DIR\w+|EXTERNAL_DIFF|TRACE\w*)$/;
/** The file mode of a submodule, as the index stores it. */
const GITLINK = Buffer.from([0, 0, 0xe0, 0]);
const MAX_REPOSITORIES = 64;

/** Records the repository around the call's folder as read. True if reading it starts no other program. */
export function readRepository(call: Call): boolean {
  const { folder, place } = call;
  if (!isKnown(folder) || Object.keys(place.env).some((name) => REDIRECTING.test(name))) return false;
  const root = ancestors(folder).find((each) => entryExists(join(each, '.git')) || looksBare(each));
  if (root === undefined) return call.touch('list', '.');

  // Working in one package of a repository should not need a card for each `git status`.
  const cwd = realPath(place.cwd, '/');
  const above = root !== cwd && isWithin(cwd, root);
  const personal = above && holdsPersonalFiles(root, place);
  const seen = call.touch('read', above && !personal ? folder : root, 'tree');
  return attempt(() => isQuiet(root, call, new Set())) === true && seen && !personal;
}

function looksBare(folder: string): boolean {
  return entryExists(join(folder, 'HEAD')) && ['refs', 'commondir'].some((name) => entryExists(join(folder, name)));
}

/** The home folder itself, the gateway's, or dotfiles that are linked into the home folder. */
function holdsPersonalFiles(root: string, { home, env }: Place): boolean {
  const links = (listFolder(home) ?? []).filter((entry) => entry.isSymbolicLink() && entry.name.startsWith('.'));
  const paths = [home, env.NODGATE_HOME ?? home, ...links.map(({ name }) => name)];
  return paths.some((path) => isWithin(attempt(() => realPath(path, home)) ?? root, root));
}

/** Checks a work tree and its submodules. Throws on whatever is out of the ordinary. */
function isQuiet(root: string, call: Call, seen: Set<string>): boolean {
  if (seen.has(root)) return true;
  if (seen.add(root).size > MAX_REPOSITORIES) return false;
  const { home } = call.place;
  const dotGit = join(root, '.git');
  const own = statOf(dotGit)?.isDirectory() ? realPath(dotGit, '/') : pointer(dotGit, root, 'gitdir: ');
  if (own === undefined) return false;
  const shared = pointer(join(own, 'commondir'), own) ?? own;
  if (!isValid(own, shared)) return false;

  const settings = readSettings([join(shared, 'config'), join(own, 'config.worktree')], home);
  const paths = (key: string, folder: string): string[] =>
    settings.filter(([name]) => name === key).map(([, value]) => realPath(settingPath(value, folder, home), '/'));
  const workTrees = paths('core.worktree', own);
  const hooks = [join(shared, 'hooks'), ...paths('core.hookspath', root)];
  // A `.git` that points at another repository, which does not point back, is a look into that one.
  const belongs =
    own === dotGit ? shared === own : workTrees.length > 0 || pointer(join(own, 'gitdir'), own) === dotGit;
  if (!belongs || !isWithin(own, shared)) call.touch('read', shared, 'tree');

  const hashLength = settings.some(([name, value]) => name === 'extensions.objectformat' && /256/.test(value))
    ? 32
    : 20;
  return (
    settings.every(isHarmless) &&
    workTrees.every((path) => path === root) &&
    !hooks.some((folder) => entryExists(join(folder, 'post-index-change'))) &&
    submodules(own, hashLength)
      .filter((path) => entryExists(join(root, path, '.git')))
      .every((path) => isQuiet(realPath(path, root), call, seen))
  );
}

/** Git passes over a broken `.git` and uses a repository further up, which has not been checked. */
function isValid(own: string, shared: string): boolean {
  return (
    /^(ref: refs\/|[\da-f]{40})/.test(readSmall(join(own, 'HEAD'))?.toString() ?? '') &&
    ['objects', 'refs'].every((name) => statOf(`${shared}/${name}/.`)?.isDirectory()) &&
    !entryExists(join(shared, 'objects/info/alternates'))
  );
}

/** The real path written in a one-line file. */
function pointer(file: string, folder: string, prefix = ''): string | undefined {
  const text = readSmall(file)?.toString();
  if (!text?.startsWith(prefix)) return undefined;
  return realPath(text.slice(prefix.length).replace(/[\r\n]+$/, ''), folder);
}

/**
 * Git enters every submodule in the index, whether or not `.gitmodules` lists it. Searching for their mode is far
 * quicker than parsing each entry, and a chance match only yields a path with no repository in it.
 */
function submodules(gitFolder: string, hashLength: number): string[] {
  if (listFolder(gitFolder)?.some(({ name }) => name.startsWith('sharedindex.'))) throw new Error('A split index');
  const index = readSmall(join(gitFolder, 'index')) ?? Buffer.alloc(0);
  const paths: string[] = [];
  for (let mode = index.indexOf(GITLINK); mode >= 0; mode = index.indexOf(GITLINK, mode + 1)) {
    if (index.readUInt32BE(4) > 3) throw new Error('An index with compressed paths');
    // Entries are aligned, so a match anywhere else is no mode.
    if (mode % 8 !== 4) continue;
    // The mode is followed by owner, group, size, hash, flags (twice as long if extended) and the path.
    const flags = mode + 16 + hashLength;
    const start = flags + ((index[flags] ?? 0) & 0x40 ? 4 : 2);
    const path = index.toString('utf8', start, Math.max(start, index.indexOf(0, start)));
    if (path.includes('\uFFFD')) throw new Error('A path that is not UTF-8');
    paths.push(path);
  }
  return paths;
}
