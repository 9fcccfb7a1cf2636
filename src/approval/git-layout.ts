// Where a repository keeps its data, settings and hooks. It is read without running git, and errs towards too many places.
import { dirname, join } from 'node:path';
import { expandHome, realPath } from '../system/paths.ts';
import { headTexts } from './secrets/detect.ts';
import { attempt, listFolder, statOf } from './shell/disk.ts';

const MAX_BYTES = 256 * 1024;
const MAX_CONFIG_FILES = 16;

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
  configFiles: string[];
  hookFolder: string;
}

function textOf(path: string): string {
  return headTexts(path, MAX_BYTES)[0] ?? '';
}

export function gitLayoutOf(project: string, home: string): GitLayout {
  const resolve = (path: string, folder: string): string[] =>
    attempt(() => [realPath(expandHome(path, home), folder)]) ?? [];
  const pathsIn = (file: string, line: RegExp, folder: string): string[] =>
    [...textOf(file).matchAll(line)].flatMap(([, path = '']) => resolve(path.trim(), folder));
  const dotGit = join(project, '.git');
  const [own = dotGit] = [...pathsIn(dotGit, /^gitdir: (.+)/g, project), ...resolve(dotGit, project)];
  const [shared = own] = pathsIn(join(own, 'commondir'), /^(.+)/g, own);

  const configFiles: string[] = [];
  const include = (file: string): void => {
    if (configFiles.push(file) > MAX_CONFIG_FILES) return;
    for (const each of pathsIn(file, /\bpath\s*=\s*"?([^"\n#;]+)/gi, dirname(file))) include(each);
  };
  const users = ['/etc/gitconfig', join(home, '.config/git/config'), join(home, '.gitconfig')];
  for (const file of [...users, join(shared, 'config'), join(own, 'config.worktree')]) include(file);
  const chosen = configFiles.flatMap((file) => pathsIn(file, /^[^#;\n]*\bhookspath\s*=\s*"?([^"\n#;]+)/gim, project));
  return { folders: [...new Set([own, shared])], configFiles, hookFolder: chosen.at(-1) ?? join(shared, 'hooks') };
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
