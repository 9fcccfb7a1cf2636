// The files of a project that other programs run, or obey, by themselves. An unasked change to one would later run
// outside the sandbox.
import { basename, dirname, join, sep } from 'node:path';
import { isWithin, realPath } from '../system/paths.ts';
import { gitLayoutOf, installedHooks } from './git-layout.ts';
import { attempt, entryExists, listFolder } from './shell/disk.ts';
import { isWithinAnyCase } from './special-paths.ts';

/** Files or folders, at any depth. */
export const AUTO_RUN_NAMES = new Set(
  `.git .gitmodules .gitconfig .hg .jj
   .husky .githooks .git-hooks .lefthook .pre-commit-config.yaml .simple-git-hooks.json
   lefthook.yml lefthook.yaml lefthook-local.yml .lefthook.yml .lefthook.yaml .lefthook-local.yml
   .envrc .direnv .autoenv .autoenv.zsh mise.toml mise.local.toml .mise.toml .mise.local.toml .mise .ripgreprc
   .bashrc .bash_profile .profile .zshrc .zshenv .zprofile
   .vscode .idea .zed .devcontainer .devcontainer.json .exrc .nvimrc .nvim.lua .lazy.lua .dir-locals.el
   .mcp.json .claude .codex .cursor .gemini .opencode opencode.json opencode.jsonc .agents .windsurf .continue
   .trae .kiro .roo .qwen .aider.conf.yml`.split(/\s+/),
);

/** Returns the outermost such file or folder that holds a path of the project, if there is one. */
export type AutoRunTest = (path: string) => string | undefined;

export interface AutoRunFiles {
  /** Those that are known by their place and not by their name. They need not exist. */
  places: string[];
  around: AutoRunTest;
  /** Whether `around` would return the path itself. It is quick enough for every file of a project. */
  isOutermost(path: string): boolean;
}

/** Git takes a folder like this for a repository, and obeys the config in it. */
function isBareRepositoryHead(path: string): boolean {
  return path.endsWith(`${sep}HEAD`) && ['refs', 'commondir'].some((name) => entryExists(join(dirname(path), name)));
}

function linksIn(folder: string): string[] {
  return (listFolder(folder) ?? []).filter((entry) => entry.isSymbolicLink()).map(({ name }) => join(folder, name));
}

/** `runsLater` are the machine's own such places, of which some may lie in the project. */
export function autoRunFilesOf(project: string, home: string, runsLater: string[]): AutoRunFiles {
  const git = gitLayoutOf(project, home);
  // A hook or a settings file is often a link to an ordinary file of the project.
  const atTop = [...AUTO_RUN_NAMES].map((name) => join(project, name)).filter(entryExists);
  const linked = [...installedHooks(git), ...atTop, ...atTop.flatMap(linksIn)];
  const places = [...runsLater, ...git.folders, ...git.configFiles, git.hookFolder, ...linked]
    .map((path) => attempt(() => realPath(path, project)) ?? path)
    .filter((path) => isWithin(path, project) && path !== project);
  if (runsLater.some((place) => isWithinAnyCase(project, place))) places.unshift(project);
  const around: AutoRunTest = (path) => {
    const names = path.slice(project.length).split(sep);
    const named = names.findIndex((name) => AUTO_RUN_NAMES.has(name.toLowerCase()));
    if (named >= 0) return project + names.slice(0, named + 1).join(sep);
    return places.find((place) => isWithinAnyCase(path, place)) ?? (isBareRepositoryHead(path) ? path : undefined);
  };
  const lastNames = new Set([...AUTO_RUN_NAMES, 'head', ...places.map((place) => basename(place).toLowerCase())]);
  const isOutermost = (path: string): boolean => lastNames.has(basename(path).toLowerCase()) && around(path) === path;
  return { places: [...new Set(places)], around, isOutermost };
}
