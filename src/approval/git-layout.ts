// Where a repository keeps its data, settings and hooks. It is read without running git, and errs towards too many places.
// The parser in shell/git/config.ts refuses whatever is unusual, which suits a verdict but would leave hooks unprotected here.
import { dirname, join } from 'node:path';
import { expandHome, isWithin, realPath } from '../system/paths.ts';
import { headTexts } from './secrets/detect.ts';
import { attempt, listFolder, statOf } from './shell/disk.ts';

const MAX_BYTES = 256 * 1024;
const MAX_CONFIG_FILES = 32;
const MAX_LINE_LENGTH = 1000;
const SETTING = /^[ \t]*(?:\[[^\]]*\][ \t]*)?(\w+)[ \t]*=[ \t]*"?([^"#;]*)/;

/** The hooks that each subcommand can run. Any other, which may be an alias, can run them all. */
const COMMIT = 'pre-commit prepare-commit-msg commit-msg post-commit post-rewrite';
const HOOKS_BY_SUBCOMMAND = new Map(
  Object.entries({
    commit: COMMIT,
    push: 'pre-push',
    checkout: 'post-checkout',
    switch: 'post-checkout',
    restore: 'post-checkout',
    ...Object.fromEntries(
      'add rm mv reset stash fetch tag branch remote config init'.split(' ').map((name) => [name, '']),
    ),
  }),
);
const ANY_SUBCOMMAND = 'reference-transaction post-index-change pre-auto-gc';

/** Real paths. */
export interface GitLayout {
  /** `.git`, or what it points to in a worktree or submodule. */
  folders: string[];
  /** False if `.git` points to another place, which does not point back. Anyone can write such a pointer. */
  isItsOwn: boolean;
  configFiles: string[];
  hookFolder: string;
}

function textOf(path: string): string {
  return headTexts(path, MAX_BYTES)[0] ?? '';
}

/** The values of the settings with this key, in any section. */
function valuesIn(file: string, key: string): string[] {
  return textOf(file)
    .split('\n')
    .flatMap((line) => {
      const [, name = '', value = ''] = SETTING.exec(line.slice(0, MAX_LINE_LENGTH)) ?? [];
      return name.toLowerCase() === key ? value : [];
    })
    .slice(0, MAX_CONFIG_FILES);
}

export function gitLayoutOf(project: string, home: string): GitLayout {
  const resolve = (paths: string[], folder: string): string[] =>
    paths.flatMap((path) => (path.trim() && attempt(() => [realPath(expandHome(path.trim(), home), folder)])) || []);
  const pointerIn = (file: string, prefix = ''): string[] => {
    const [line = ''] = textOf(file).split('\n', 1);
    return line.startsWith(prefix) ? resolve([line.slice(prefix.length)], dirname(file)) : [];
  };
  const dotGit = join(project, '.git');
  const [own = dotGit] = [...pointerIn(dotGit, 'gitdir: '), ...resolve([dotGit], project)];
  const [shared = own] = pointerIn(join(own, 'commondir'));
  const isWorktree = pointerIn(join(own, 'gitdir'))[0] === dotGit && isWithin(own, shared);
  const isSubmodule = resolve(valuesIn(join(own, 'config'), 'worktree'), own)[0] === project && own === shared;

  const configFiles: string[] = [];
  const include = (file: string): void => {
    if (configFiles.length >= MAX_CONFIG_FILES) return;
    configFiles.push(file);
    for (const each of resolve(valuesIn(file, 'path'), dirname(file))) include(each);
  };
  const users = ['/etc/gitconfig', join(home, '.config/git/config'), join(home, '.gitconfig')];
  for (const file of [...users, join(shared, 'config'), join(own, 'config.worktree')]) include(file);
  const chosen = resolve(configFiles.flatMap((file) => valuesIn(file, 'hookspath')).slice(-1), project);
  return {
    folders: [...new Set([own, shared])],
    isItsOwn: isWorktree || isSubmodule || (isWithin(own, project) && own === shared),
    configFiles,
    hookFolder: chosen[0] ?? join(shared, 'hooks'),
  };
}

/** The programs in the hook folder that git would run. */
export function installedHooks({ hookFolder }: GitLayout): string[] {
  return (listFolder(hookFolder) ?? [])
    .filter(({ name }) => /^[a-z]+(-[a-z]+)+$/.test(name))
    .map(({ name }) => join(hookFolder, name))
    .filter((path) => (statOf(path)?.mode ?? 0) & 0o111 && statOf(path)?.isFile());
}

/** The names of the hooks that these subcommands will run. */
export function hooksRunBy(subcommands: string[], layout: GitLayout): string[] {
  const runs =
    (hook: string) =>
    (subcommand: string): boolean => {
      const own = HOOKS_BY_SUBCOMMAND.get(subcommand);
      return own === undefined || `${own} ${ANY_SUBCOMMAND}`.split(' ').includes(hook);
    };
  // Husky installs a stub for every hook in `.husky/_`, which does nothing unless `.husky` has a script of that name.
  const isIdleStub = (hook: string): boolean =>
    layout.hookFolder.endsWith('/.husky/_') && !statOf(join(dirname(layout.hookFolder), hook));
  return installedHooks(layout)
    .map((path) => path.slice(layout.hookFolder.length + 1))
    .filter((hook) => subcommands.some(runs(hook)) && !isIdleStub(hook))
    .sort();
}
