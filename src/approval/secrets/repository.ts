// A repository holds every version of a secret file that was ever added to it. This asks git which files those are.

import { join, resolve } from 'node:path';
import { guardedGit } from '../../system/git.ts';
import { streamed } from '../../system/process-stream.ts';
import { stampOf } from '../../system/stamp.ts';
import { holdsSecret, isSecretFile, nameKindOf } from './detect.ts';

const TIMEOUT_MS = 5000;
const MAX_VERSIONS = 200;
const MAX_CACHED = 200;
const SEPARATOR = '-- the next version --';
/** One of these changes with every commit, fetch and `git add`. */
const CHANGE_MARKERS = ['index', 'logs/HEAD', 'packed-refs', 'FETCH_HEAD', 'objects'];

export interface GitContext {
  folder: string;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
}

/** Runs git and yields its output by line, or by NUL with `-z`. */
export async function* runGit(
  { folder, env, signal }: GitContext,
  args: string[],
  input?: string,
): AsyncGenerator<string> {
  const git = guardedGit(args, env);
  const argv = ['git', ...git.args];
  const options = { cwd: folder, env: git.env, input };
  let rest = '';
  for await (const piece of streamed(argv, {
    ...options,
    signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
  })) {
    const records = (rest + piece).split(args.includes('-z') ? '\0' : '\n');
    rest = records.pop() ?? '';
    yield* records;
  }
  if (rest) yield rest;
}

export async function collect(records: AsyncIterable<string>): Promise<string[]> {
  const all: string[] = [];
  for await (const record of records) all.push(record);
  return all;
}

const cache = new Map<string, string[] | undefined>();

/**
 * The secret files in the history and the index of the repository at `folder`. `undefined` on a timeout or an error.
 */
export async function storedSecrets(git: GitContext): Promise<string[] | undefined> {
  const stamp = stampOf(CHANGE_MARKERS.map((name) => join(git.folder, '.git', name)));
  const key = `${stamp} ${git.folder}`;
  if (stamp && cache.has(key)) return cache.get(key);
  const found = await search(git).catch(() => undefined);
  git.signal.throwIfAborted();
  if (cache.size >= MAX_CACHED) cache.clear();
  if (stamp) cache.set(key, found);
  return found;
}

async function search(git: GitContext): Promise<string[]> {
  const secret = new Set<string>();
  /** The object ids of each file that is secret only if its content is. */
  const versions = new Map<string, string[]>();
  const listing = ['rev-list', '--objects', '--all', '--reflog', '--indexed-objects', '--missing=allow-any'];
  const seen = new Set<string>();
  for await (const line of runGit(git, listing)) {
    const [, id = '', name] = /^(\w+) (.+)$/s.exec(line) ?? [];
    if (!name) continue;
    const path = join(git.folder, name);
    const kind = nameKindOf(path);
    if (kind === 'secret' || (kind && !seen.has(path) && isSecretFile(path))) secret.add(path);
    else if (kind === 'likely') versions.set(path, [...(versions.get(path) ?? []), id].slice(0, MAX_VERSIONS + 1));
    if (kind) seen.add(path);
  }
  for (const [path, ids] of versions) if (!secret.has(path) && (await anyHoldsSecret(git, path, ids))) secret.add(path);
  return [...secret];
}

async function anyHoldsSecret(git: GitContext, path: string, ids: string[]): Promise<boolean> {
  if (ids.length > MAX_VERSIONS) return true;
  const lines = await collect(runGit(git, ['cat-file', `--batch=${SEPARATOR}`], `${ids.join('\n')}\n`));
  const versions = lines.join('\n').split(`${SEPARATOR}\n`);
  // Git's output was decoded as UTF-8. Without its NULs, the ASCII text of a UTF-16 file can be read too.
  return versions.some((text) => holdsSecret(path, text) || holdsSecret(path, text.replaceAll('\0', '')));
}

/** The git folders of those repositories that hold a secret file, or may. */
export async function gitFoldersWithSecrets(
  folders: string[],
  { env, signal }: Omit<GitContext, 'folder'>,
): Promise<string[]> {
  const found: string[] = [];
  for (const folder of folders) {
    const git = { folder, env, signal };
    if ((await storedSecrets(git))?.length === 0) continue;
    // A submodule or a work tree keeps its objects elsewhere.
    const shared = await collect(runGit(git, ['rev-parse', '--git-common-dir'])).catch(() => []);
    found.push(join(folder, '.git'), ...shared.map((path) => resolve(folder, path)));
  }
  return found;
}
