// Which files a read-only git command would show. Only git can tell, so it is asked just before the run.
import { resolve } from 'node:path';
import { ProgramFailed } from '../../system/process-stream.ts';
import type { GitView } from '../shell/analysis.ts';
import { isSecretFile, kindOf } from './kinds.ts';
import { allOf, type Git, gitSays, storedSecrets } from './repository.ts';

/** These list their files when given `--name-only`. */
const LISTING = /^(diff|diff-tree|show|log|stash show)( |$)/;
/** These would be mixed with the names. */
const DECORATION = /^--(oneline|pretty|format|graph|color|relative)/;
/** With these, the list would be refused or would leave out files that the command looks into. */
const NOT_LISTABLE = /^-[a-zA-Z]*[sSGL]|^--(no-patch|check|name-status|quiet)$/;

export interface Shown {
  /** Real paths. Where it could show any file, the repository's root stands for them. */
  paths: string[];
  /** Nothing if they could not be found out in time. */
  secrets: string[] | undefined;
}

export async function shownBy(view: GitView, git: Git): Promise<Shown> {
  const stored = (): Promise<string[] | undefined> => storedSecrets({ ...git, folder: view.root });
  const paths = await pathsShown(view, git).catch(() => undefined);
  git.signal.throwIfAborted();
  if (!paths) return { paths: [view.root], secrets: await stored() };
  const secrets = paths.filter((path) => kindOf(path) === 'named' || isSecretFile(path));
  // Such a file may have held a token that it holds no longer.
  const doubtful = paths.filter((path) => kindOf(path) === 'usual' && !secrets.includes(path));
  const earlier = doubtful.length > 0 ? ((await stored()) ?? doubtful) : [];
  return { paths, secrets: [...secrets, ...doubtful.filter((path) => earlier.includes(path))] };
}

/** Nothing if it could be any file. */
async function pathsShown(view: GitView, git: Git): Promise<string[] | undefined> {
  const { folder, root, words, operands, namesOnly } = view;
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
  const start = command?.trim().split(' ').length ?? 0;
  if (!command || named.length > 0 || words.some((word) => NOT_LISTABLE.test(word))) return undefined;
  const rest = words.slice(start).filter((word) => !DECORATION.test(word));
  return namesFrom(git, [...words.slice(0, start), '--name-only', '-z', '--format=', ...rest], root);
}

/** The type of object that each word names, if it names one. */
async function typesOf(words: string[], git: Git): Promise<(string | undefined)[]> {
  if (words.length === 0) return [];
  // A tag stands for what it points at.
  const input = words.map((word) => `${word.replaceAll('\n', ' ')}${word.includes(':') ? '' : '^{}'}\n`).join('');
  const lines = await allOf(gitSays(git, ['cat-file', '--batch-check=%(objecttype)'], input));
  return lines.map((line) => (/^(blob|tree|commit)$/.test(line) ? line : undefined));
}

async function namesFrom(git: Git, args: string[], root: string): Promise<string[]> {
  const names = new Set<string>();
  try {
    for await (const name of gitSays(git, args)) names.add(name.replace(/^\n/, ''));
  } catch (error) {
    // The command itself will end at the same place, as with a revision that does not exist.
    if (!(error instanceof ProgramFailed)) throw error;
  }
  return [...names].filter(Boolean).map((name) => resolve(root, name));
}
