// A repository's config and hooks can make even a read-only git command run a program, and the repository may have come
// from anyone. So it is checked first. The user's global config is trusted, as their PATH is.
import { join } from 'node:path';
import { isWithin, realPath } from '../../../system/paths.ts';
import type { ShellContext } from '../analysis-builder.ts';
import { ancestors, attempt, entryExists, entryOf, listFolder, statOf } from '../disk.ts';
import type { ProgramCall } from '../programs/program.ts';
import { isKnown } from '../words/pattern.ts';
import { cachedReader } from './cached-reader.ts';
import { isHarmless, readSettings, settingPath } from './config.ts';
import { submodules } from './submodules.ts';

const REDIRECTING = /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|(ALTERNATE_)?OBJECT_DIR\w+|EXTERNAL_DIFF|TRACE\w*)$/;
const MAX_REPOSITORIES = 64;
const MAX_LINE_BYTES = 8192;

const lineIn = cachedReader((content) => {
  if (content.length > MAX_LINE_BYTES) throw new Error('Not a one-line file');
  return content.toString();
});

/** The top of the repository that a folder is in. */
export function rootOf(folder: string): string | undefined {
  return ancestors(folder).find((each) => entryExists(join(each, '.git')) || looksBare(each));
}

/** Records the repository around the call's folder as read. True if reading it starts no other program. */
export function readRepository(call: ProgramCall, access: 'read' | 'list'): boolean {
  const { folder, shell } = call;
  if (!isKnown(folder) || Object.keys(shell.env).some((name) => REDIRECTING.test(name))) return false;
  const root = rootOf(folder);
  if (root === undefined) return call.recordPath('list', '.');

  // Working in one package of a repository should not need a card for each `git status`.
  const cwd = shell.realCwd;
  const above = root !== cwd && isWithin(cwd, root);
  const personal = above && holdsPersonalFiles(root, shell);
  const seen = call.recordPath(access, above && !personal ? folder : root, 'tree');
  return attempt(() => startsNoProgram(root, call, new Set())) === true && seen && !personal;
}

function looksBare(folder: string): boolean {
  return entryExists(join(folder, 'HEAD')) && ['refs', 'commondir'].some((name) => entryExists(join(folder, name)));
}

/** Whether the repository holds the user's home, the gateway's home, or dotfiles linked into the user's home. */
function holdsPersonalFiles(root: string, { home, env }: ShellContext): boolean {
  const links = (listFolder(home) ?? []).filter((entry) => entry.isSymbolicLink() && entry.name.startsWith('.'));
  const paths = [home, env.NODGATE_HOME ?? home, ...links.map(({ name }) => name)];
  return paths.some((path) => isWithin(attempt(() => realPath(path, home)) ?? root, root));
}

/** Checks a work tree and its submodules. Throws on anything unusual. */
function startsNoProgram(root: string, call: ProgramCall, seen: Set<string>): boolean {
  if (seen.has(root)) return true;
  if (seen.add(root).size > MAX_REPOSITORIES) return false;
  const { home } = call.shell;
  const dotGit = join(root, '.git');
  const own = gitFolder(dotGit, root);
  if (own === undefined) return false;
  const shared = readPointerFile(join(own, 'commondir'), own) ?? own;
  if (!isValid(own, shared)) return false;

  const settings = readSettings([join(shared, 'config'), join(own, 'config.worktree')], home);
  const paths = (key: string, folder: string): string[] =>
    settings.filter(([name]) => name === key).map(([, value]) => realPath(settingPath(value, folder, home), '/'));
  const workTrees = paths('core.worktree', own);
  const hooks = [join(shared, 'hooks'), ...paths('core.hookspath', root)];
  // If `.git` points at another repository that does not point back, the command reads that other repository.
  const belongs =
    own === dotGit ? shared === own : workTrees.length > 0 || readPointerFile(join(own, 'gitdir'), own) === dotGit;
  if (!belongs || !isWithin(own, shared)) call.recordPath('read', shared, 'tree');

  const sha256 = settings.some(([name, value]) => name === 'extensions.objectformat' && /256/.test(value));
  return (
    settings.every(isHarmless) &&
    workTrees.every((path) => path === root) &&
    !hooks.some((folder) => entryExists(join(folder, 'post-index-change'))) &&
    submodules(own, sha256 ? 'sha256' : 'sha1')
      .filter((path) => entryExists(join(root, path, '.git')))
      .every((path) => startsNoProgram(realPath(path, root), call, seen))
  );
}

/** `.git` is the folder itself, a link to it, or a file that names it. */
function gitFolder(dotGit: string, root: string): string | undefined {
  if (entryOf(dotGit)?.isDirectory()) return dotGit;
  return statOf(dotGit)?.isDirectory() ? realPath(dotGit, '/') : readPointerFile(dotGit, root, 'gitdir: ');
}

/** Git ignores a broken `.git` and uses a repository further up, which has not been checked. */
function isValid(own: string, shared: string): boolean {
  return (
    /^(ref: refs\/|[\da-f]{40})/.test(lineIn(`${own}/HEAD`) ?? '') &&
    ['objects', 'refs'].every((name) => statOf(`${shared}/${name}/.`)?.isDirectory()) &&
    !entryExists(join(shared, 'objects/info/alternates'))
  );
}

/** The real path written in a one-line file. */
function readPointerFile(file: string, folder: string, prefix = ''): string | undefined {
  const text = lineIn(file);
  if (!text?.startsWith(prefix)) return undefined;
  return realPath(text.slice(prefix.length).replace(/[\r\n]+$/, ''), folder);
}
