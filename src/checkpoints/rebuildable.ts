// A rebuildable folder has a known name, and git ignores it. No checkpoint holds it, and commands may change it freely.

import { execFile } from 'node:child_process';
import { basename, dirname, relative } from 'node:path';
import { guardedGit } from '../system/git.ts';
import { repositoryOf } from '../system/project.ts';

const GIT_TIMEOUT_MS = 10_000;

/** Only tools make these, so they count even where there is no git to ask. */
const MADE_BY_TOOLS = new Set(
  `node_modules __pycache__ .venv .pytest_cache .mypy_cache .ruff_cache .tox .nox .gradle .next .nuxt .svelte-kit .turbo
   .parcel-cache .angular .dart_tool .nyc_output .zig-cache .docusaurus .astro .vite .pnpm-store`.split(/\s+/),
);
const OFTEN_BUILT = new Set(
  `venv dist build out target obj coverage htmlcov vendor Pods DerivedData _build deps zig-out .build .output .cache
   bower_components cmake-build-debug cmake-build-release`.split(/\s+/),
);

export function hasRebuildableName(name: string): boolean {
  return MADE_BY_TOOLS.has(name) || OFTEN_BUILT.has(name) || name.endsWith('.egg-info');
}

/** Nothing if git cannot say. A folder that holds a tracked file is not ignored. This runs no hook or filter. */
function ignoredIn(repository: string, folders: string[], env: NodeJS.ProcessEnv): Promise<string[] | undefined> {
  const git = guardedGit(['check-ignore', '-z', '--stdin'], env);
  // The `./` keeps a name from being read as a pattern with options.
  const names = new Map(folders.map((folder) => [`./${relative(repository, folder)}`, folder]));
  const options = { cwd: repository, env: git.env, timeout: GIT_TIMEOUT_MS, maxBuffer: Number.POSITIVE_INFINITY };
  return new Promise((resolve) => {
    // The exit code 1 means that none is ignored.
    execFile('git', git.args, options, (error, stdout) =>
      resolve(error && error.code !== 1 ? undefined : stdout.split('\0').flatMap((name) => names.get(name) ?? [])),
    )
      .stdin?.on('error', () => {})
      .end([...names.keys()].join('\0'));
  });
}

/** Those of these folders, which all have a known name, that are rebuildable. */
export async function rebuildableAmong(folders: string[], env: NodeJS.ProcessEnv): Promise<Set<string>> {
  const byRepository = new Map<string | undefined, string[]>();
  for (const folder of folders) {
    const repository = repositoryOf(dirname(folder));
    byRepository.set(repository, [...(byRepository.get(repository) ?? []), folder]);
  }
  const found = new Set<string>();
  for (const [repository, inside] of byRepository) {
    const ignored = repository === undefined ? undefined : await ignoredIn(repository, inside, env);
    for (const folder of ignored ?? inside.filter((each) => MADE_BY_TOOLS.has(basename(each)))) found.add(folder);
  }
  return found;
}
