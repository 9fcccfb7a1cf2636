// Finds what one sandboxed command may write, may read and must not see, by looking at the disk now.

import { mkdirSync, utimesSync } from 'node:fs';
import { join, sep } from 'node:path';
import type { Gate } from '../approval/gate.ts';
import { gitLayoutOf } from '../approval/git-layout.ts';
import { storedSecrets } from '../approval/secrets/repository.ts';
import { nameable } from '../approval/secrets/scan.ts';
import { attempt } from '../approval/shell/disk.ts';
import type { TrustedProjects } from '../approval/trust.ts';
import type { Checkpoints } from '../checkpoints/checkpoints.ts';
import { isWithin, realPath } from '../system/paths.ts';
import { repositoryOf } from '../system/project.ts';
import { rootsSecrets } from '../system/sandbox/layers.ts';
import { foldersOnPath, toolchainsOf } from '../system/sandbox/toolchains.ts';
import type { CallContext, SandboxOrder } from '../tools/contract.ts';
import { historyCopy } from './history-copy.ts';
import type { ProjectPaths } from './layers.ts';
import { settingsCopies } from './settings-copies.ts';
import { sharedPackageFolders } from './shared-packages.ts';
import { storageOf } from './storage.ts';

export interface PathDependencies {
  gate: Gate;
  trust: TrustedProjects;
  checkpoints: Pick<Checkpoints, 'recorder'>;
  env(): NodeJS.ProcessEnv;
}

export interface SandboxView extends ProjectPaths {
  /** Those of `hidden` that an owner could show. */
  secretFiles: string[];
  /** The secret files that are left out of git's history. It is empty if the history was too big to search. */
  secretsInHistory: string[] | undefined;
}

type Secrets = Pick<SandboxView, 'secretFiles' | 'secretsInHistory'> & {
  gitObjects: string[];
  settings: string[];
  history: ProjectPaths['copies'];
};

/** A settings file that holds a login is still needed, so it is shown without the login. */
const SETTINGS_FILE = /[/\\](\.git[/\\]config|\.npmrc)$/;

async function secretsIn(
  deps: PathDependencies,
  folders: string[],
  project: string,
  shown: string[],
  signal: AbortSignal,
): Promise<Secrets> {
  const { gate, env } = deps;
  const { userHome } = gate.privatePaths();
  // A mount in a dependency folder would keep an installer from replacing it.
  const found = await gate.secrets.findAll(folders, signal, { skipsDependencies: true });
  const files = [...new Set(found.files)].filter((path) => !shown.includes(path)).map(nameable);
  const secrets: Secrets = {
    secretFiles: files.filter((path) => !SETTINGS_FILE.test(path)),
    settings: files.filter((path) => SETTINGS_FILE.test(path)),
    secretsInHistory: undefined,
    gitObjects: [],
    history: [],
  };
  for (const folder of new Set([...found.repositories, repositoryOf(project) ?? []].flat())) {
    const git = { folder, env: env(), signal };
    const stored = (await storedSecrets(git))?.filter((path) => !shown.includes(path));
    const gitFolders = gitFoldersOf(folder, userHome);
    // That of a worktree or a submodule is not where the scan looks.
    secrets.settings.push(
      ...gitFolders.filter((each) => each !== join(folder, '.git')).map((each) => join(each, 'config')),
    );
    if (stored?.length === 0) continue;
    const isProjects = stored && folder === repositoryOf(project) && gitFolders.length > 0;
    const copies = isProjects ? await historyCopy(git, gitFolders, stored, storageOf(project).settings) : undefined;
    secrets.history.push(...(copies ?? []));
    secrets.secretsInHistory = [...(secrets.secretsInHistory ?? []), ...(stored ?? [])];
    secrets.gitObjects.push(
      ...gitFolders.flatMap((each) => (copies ? ['lfs'] : ['objects', 'lfs']).map((name) => join(each, name))),
    );
  }
  return secrets;
}

function gitFoldersOf(repository: string, userHome: string): string[] {
  const { folders, isItsOwn } = gitLayoutOf(repository, userHome);
  return isItsOwn ? folders : [];
}

function targetOf(path: string): string {
  return attempt(() => realPath(path, sep)) ?? path;
}

const NO_SECRETS: Secrets = { secretFiles: [], secretsInHistory: undefined, gitObjects: [], settings: [], history: [] };

export async function viewFor(
  deps: PathDependencies,
  { project, trusted, reads, hidesSecrets, shows }: SandboxOrder,
  context: Pick<CallContext, 'cwd' | 'folder' | 'scope' | 'callId'>,
  signal: AbortSignal,
): Promise<SandboxView> {
  const { gate, trust, checkpoints, env } = deps;
  const { userHome, gateway, credentials } = gate.privatePaths();
  const { root, caches } = storageOf(project);
  const scratch = join(context.folder, 'tmp');
  // The gateway reads and writes in these. Where the session's folder is the project, none may become a link.
  const sessionFolders = isWithin(context.folder, project)
    ? ['tmp', 'input', 'work', 'output'].map((name) => join(context.folder, name))
    : [scratch];
  for (const folder of [caches, ...sessionFolders]) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    if (realPath(folder, sep) !== folder) throw new Error(`Not run: ${folder} is a link, and must be a folder.`);
  }
  // Pruning goes by this time.
  utimesSync(root, new Date(), new Date());

  // Each was a real path when it was added. Skip any that has since been replaced by a link.
  const scope = context.scope.filter(({ path }) => realPath(path, sep) === path);
  const repository = repositoryOf(project);
  const ownPrograms = foldersOnPath(env()).filter((folder) =>
    [join(userHome, 'bin'), join(userHome, '.local', 'bin')].includes(folder),
  );
  const shown = [...shows, ...(trusted ? trust.grants(project, 'secret') : [])];
  const scanned = [...scope.map(({ path }) => path), ...ownPrograms];
  const secrets = hidesSecrets ? await secretsIn(deps, scanned, project, shown, signal) : NO_SECRETS;
  const readable = [...scope.map(({ path }) => path), ...(repository ? gitFoldersOf(repository, userHome) : [])];
  const isVisible = (path: string): boolean => readable.some((folder) => isWithin(path, folder));

  const guarded = (): string[] => [
    // Where one is a link, such as an .envrc in a subfolder, it is the target that runs.
    ...[...checkpoints.recorder.readOnlyFor(context.callId), ...sharedPackageFolders(project)].map(targetOf),
    ...gate.projects.guardedFiles(project).places,
    ...gate.ruled.unwritable(context.cwd),
    ...shown,
    ...scope.filter(({ readOnly }) => readOnly).map(({ path }) => path),
    // Scripts have their working folders there.
    join(scratch, 'runs'),
  ];
  const found = secrets.settings.filter(
    (path) => isVisible(path) && ![...gateway, ...credentials].some((each) => isWithin(path, each)),
  );
  const copies = [...settingsCopies({ project, userHome }, found, isVisible), ...secrets.history];
  const denied = gate.ruled.unreadable(context.cwd, 'run_bash').paths;
  const uncopied = credentials.filter((path) => !copies.some((copy) => copy.path === path));
  return {
    ...{
      userHome,
      project,
      readable,
      copies,
      secretFiles: secrets.secretFiles,
      secretsInHistory: secrets.secretsInHistory,
    },
    writable: reads ? [caches, ...(isWithin(scratch, project) ? [] : [scratch])] : [project, caches, scratch],
    toolchains: toolchainsOf(env(), userHome),
    readOnly: reads ? [] : guarded(),
    hidden: [
      ...gateway,
      ...uncopied,
      ...denied,
      ...rootsSecrets(),
      ...secrets.secretFiles,
      ...secrets.gitObjects,
      ...found.filter((path) => !copies.some((copy) => copy.path === path)),
    ],
    pinned: sessionFolders.filter((folder) => isWithin(folder, project)),
  };
}
