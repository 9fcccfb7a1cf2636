// Which files a read-only git command would show. Only git can tell, so it is asked just before the run.
import { resolve } from 'node:path';
import { yieldIfDue } from '../../system/time-slicer.ts';
import type { GitRead } from '../shell/analysis.ts';
import { isSecretFile, nameKindOf } from './detect.ts';
import { collect, type GitContext, runGit, storedSecrets } from './repository.ts';

/** These list their files when given `--name-status`, with both names of one that was renamed. */
const LISTING = /^(diff|diff-tree|show|log|stash show)( |$)/;
/** These would be mixed with the names, or take their place. */
const OTHER_OUTPUT = /^--(oneline|pretty|format|graph|color|relative|check|name-only|name-status|quiet|exit-code)/;
/** A status, or a commit's id. */
const NOT_A_NAME = /^([ACDMRTUXB]+\d*|[\da-f]{40,})$/;

export interface ShownFiles {
  /** Real paths. Where it could show any file, the repository's root stands for them. */
  paths: string[];
  /** The secret files among them. `undefined` if that could not be found out in time. */
  secrets: string[] | undefined;
}

/** `afterChanges`: another command of the line may first add or commit what is only in the work tree now. */
export async function filesShownBy(gitRead: GitRead, git: GitContext, afterChanges: boolean): Promise<ShownFiles> {
  const stored = (): Promise<string[] | undefined> => storedSecrets({ ...git, folder: gitRead.root });
  const paths = await pathsShown(gitRead, git).catch(() => undefined);
  git.signal.throwIfAborted();
  const pending = afterChanges && !gitRead.namesOnly ? (await uncommitted(gitRead.root, git)).filter(isSecretFile) : [];
  if (!paths) return { paths: [gitRead.root], secrets: (await stored())?.concat(pending) };
  const secrets = [...pending];
  for (const path of paths) {
    await yieldIfDue(git.signal);
    if (nameKindOf(path) === 'secret' || isSecretFile(path)) secrets.push(path);
  }
  // An older version of such a file may hold a token that has since been removed.
  const doubtful = paths.filter((path) => nameKindOf(path) === 'likely' && !secrets.includes(path));
  const earlier = doubtful.length > 0 ? ((await stored()) ?? doubtful) : [];
  return { paths, secrets: [...secrets, ...doubtful.filter((path) => earlier.includes(path))] };
}

/** Returns `undefined` if it could show any file. Rejects if git refuses to list them. */
async function pathsShown(gitRead: GitRead, git: GitContext): Promise<string[] | undefined> {
  const { folder, root, words, options, operands, namesOnly } = gitRead;
  const [name = ''] = words;
  const types = await typesOf(operands, git);
  // `HEAD:a/b` is from the root, and `HEAD:./b` from the folder.
  const named = operands.flatMap((word, at) => {
    const path = types[at] && /^(?::\d|[^:{]*(?:\{[^}]*\}[^:{]*)*):(.*)$/s.exec(word)?.[1];
    return typeof path === 'string' ? resolve(/^\.\.?(\/|$)/.test(path) ? folder : root, path) : [];
  });
  const blobs = operands.filter((_, at) => types[at] === 'blob');
  if (blobs.some((word) => !word.includes(':'))) return undefined;
  if (namesOnly || name === 'cat-file') return named;
  if (name === 'blame')
    return operands.flatMap((word, at) => (types[at] && at < operands.length - 1 ? [] : resolve(folder, word)));
  if (name === 'grep') {
    if (types.some(Boolean)) return undefined;
    return namesFrom(git, ['ls-files', '-z', '--full-name', '--', ...operands], root);
  }
  if (blobs.length > 0) return blobs.length === operands.length ? named : undefined;
  const [command] = LISTING.exec(words.join(' ')) ?? [];
  const has = (...flags: string[]): boolean => options.flags.some((flag) => flags.includes(flag));
  if (!command || named.length > 0 || has('-s', '--no-patch') || options.values.some(({ word }) => word === '--'))
    return undefined;
  const start = command.trim().split(' ').length;
  const listing = [
    ...words.slice(0, start),
    '--name-status',
    '-z',
    '--format=',
    ...(name === 'diff-tree' ? ['-r'] : []),
  ];
  if (!has('-S', '-G', '-L'))
    return namesFrom(git, [...listing, ...words.slice(start).filter((word) => !OTHER_OUTPUT.test(word))], root);
  if (name !== 'log') return undefined;
  // These look into files to choose the commits, so every commit that touches its paths is listed.
  const traced = options.values
    .filter(({ flag }) => flag === '-L')
    .map(({ word }) => word.slice(word.lastIndexOf(':') + 1));
  const paths = words.includes('--') ? words.slice(words.indexOf('--') + 1) : [];
  const revisions = operands.slice(0, operands.length - paths.length);
  const follow = traced.length > 0 || has('--follow') ? ['--follow'] : [];
  const ending = paths.length + traced.length > 0 ? ['--', ...paths, ...traced] : [];
  return namesFrom(git, [...listing, '--all', '--reflog', '-m', ...follow, ...revisions, ...ending], root);
}

async function uncommitted(root: string, git: GitContext): Promise<string[]> {
  const entries = await collect(runGit(git, ['status', '--porcelain', '-z', '--untracked-files=all', '--no-renames']));
  return entries.map((entry) => resolve(root, entry.slice('XY '.length)));
}

/** The type of object that each word names, if it names one. */
async function typesOf(words: string[], git: GitContext): Promise<(string | undefined)[]> {
  if (words.length === 0) return [];
  // A tag stands for what it points at.
  const input = words.map((word) => `${word.replaceAll('\n', ' ')}${word.includes(':') ? '' : '^{}'}\n`).join('');
  const lines = await collect(runGit(git, ['cat-file', '--batch-check=%(objecttype)'], input));
  return lines.map((line) => (/^(blob|tree|commit)$/.test(line) ? line : undefined));
}

async function namesFrom(git: GitContext, args: string[], root: string): Promise<string[]> {
  const names = new Set<string>();
  for await (const name of runGit(git, args)) names.add(name.replace(/^\n/, ''));
  return [...names].filter((name) => name && !NOT_A_NAME.test(name)).map((name) => resolve(root, name));
}
