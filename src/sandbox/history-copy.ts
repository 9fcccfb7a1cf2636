// Git's history holds every version of a secret file that was ever committed. The sandbox gets a copy of the objects
// without those, and an index in which the hidden files count as unchanged, so `git status`, `diff` and `log` still work.
import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readdir, readFile, rename, rm } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { collect, type GitContext, runGit } from '../approval/secrets/repository.ts';
import { entryOf } from '../approval/shell/disk.ts';
import type { Copy } from '../system/sandbox/policy.ts';
import { nameFor } from './storage.ts';

const PREFIX = 'git-';
/** An older copy may still be mounted for a background process, which then loses only git's history. */
const MAX_KEPT = 6;

/** Returns a file or folder named for `content`, which `make` creates if it is not there yet. */
async function cached(
  store: string,
  content: string | Buffer,
  make: (path: string) => Promise<unknown>,
): Promise<string> {
  const path = join(store, PREFIX + nameFor(content));
  if (!existsSync(path)) {
    await mkdir(store, { recursive: true, mode: 0o700 });
    const draft = await mkdtemp(join(store, `${PREFIX}draft-`));
    try {
      await make(join(draft, 'made'));
      await rename(join(draft, 'made'), path);
    } catch (error) {
      // Another command may have made the same one meanwhile.
      if (!existsSync(path)) throw error;
    } finally {
      await rm(draft, { recursive: true, force: true });
    }
  }
  return path;
}

async function removeOld(store: string, inUse: string[]): Promise<void> {
  const all = (await readdir(store)).filter((name) => name.startsWith(PREFIX)).map((name) => join(store, name));
  const timeOf = (path: string): number => entryOf(path)?.mtimeMs ?? 0;
  for (const path of all
    .sort((a, b) => timeOf(b) - timeOf(a))
    .slice(MAX_KEPT)
    .filter((each) => !inUse.includes(each)))
    await rm(path, { recursive: true, force: true });
}

async function objectsWithout(secret: Set<string>, git: GitContext, store: string): Promise<string> {
  const listing = ['rev-list', '--objects', '--all', '--reflog', '--indexed-objects', '--missing=allow-any'];
  const kept = (await collect(runGit(git, listing))).filter((line) => !secret.has(line.slice(line.indexOf(' ') + 1)));
  const input = `${kept.join('\n')}\n`;
  return cached(store, input, async (folder) => {
    await mkdir(join(folder, 'pack'), { recursive: true });
    // With its own object folder git writes no temporary file in the user's repository.
    const [objects = ''] = await collect(runGit(git, ['rev-parse', '--path-format=absolute', '--git-path', 'objects']));
    const env = { ...git.env, GIT_OBJECT_DIRECTORY: folder, GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects) };
    await collect(runGit({ ...git, env }, ['pack-objects', '-q', '--window=0', join(folder, 'pack', 'pack')], input));
  });
}

async function indexWithout(secret: Set<string>, git: GitContext, index: string, store: string): Promise<string> {
  const tracked = (await collect(runGit(git, ['ls-files', '-z']))).filter((name) => secret.has(name));
  return cached(store, Buffer.concat([await readFile(index), Buffer.from(tracked.join('\0'))]), async (file) => {
    // Git tells by the index's own time which of its entries may be out of date.
    await cp(index, file, { preserveTimestamps: true });
    const args = [
      '-c',
      'core.hooksPath=/dev/null',
      'update-index',
      '--no-split-index',
      '--skip-worktree',
      '-z',
      '--stdin',
    ];
    await collect(
      runGit({ ...git, env: { ...git.env, GIT_INDEX_FILE: file } }, args, tracked.map((name) => `${name}\0`).join('')),
    );
  });
}

/**
 * `gitFolders` are the repository's own, and then the one that worktrees share. Use it only for a repository that no
 * sandboxed command can have written. Returns nothing if git fails or takes too long.
 */
export async function historyCopy(
  git: GitContext,
  gitFolders: string[],
  secretFiles: string[],
  store: string,
): Promise<Copy[] | undefined> {
  const [own = '', shared = own] = gitFolders;
  const secret = new Set(secretFiles.map((path) => relative(git.folder, path)));
  const index = join(own, 'index');
  try {
    const copies: Copy[] = [
      { access: 'copy', path: join(shared, 'objects'), source: await objectsWithout(secret, git, store) },
      { access: 'copy', path: index, source: await indexWithout(secret, git, index, store) },
    ];
    await removeOld(
      store,
      copies.map(({ source }) => source),
    );
    return copies;
  } catch {
    git.signal.throwIfAborted();
    return undefined;
  }
}
