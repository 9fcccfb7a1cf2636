// Which project a folder belongs to. Every path is a real path.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { expandHome, isWithin, realPath } from './paths.ts';

/** The user's home, and any folder above it, holds too much to be a project. */
export function holdsHome(folder: string): boolean {
  return isWithin(realPath(homedir(), '/'), folder);
}

/** The nearest folder with `.git`, which is a file in a worktree. */
function nearestRepository(path: string): string | undefined {
  if (existsSync(join(path, '.git'))) return path;
  return path === dirname(path) ? undefined : nearestRepository(dirname(path));
}

/** The git repository that holds a path. A home that is kept in git, as for dotfiles, does not count. */
export function repositoryOf(path: string): string | undefined {
  const found = nearestRepository(path);
  return found && !holdsHome(found) ? found : undefined;
}

/** What trust and checkpoints cover: the working folder's repository, or else the folder itself. */
export function projectOf(cwd: string): string {
  return repositoryOf(cwd) ?? cwd;
}

/** What instructions and memories belong to. Unlike a project, it can be a home that is kept in git. */
export function contextRootOf(cwd: string): string {
  return nearestRepository(cwd) ?? cwd;
}

export function projectName(project: string): string {
  return basename(project) || project;
}

/** Where each new session gets a folder of its own, or without a config the default place. It need not be a real path. */
export function sessionsFolder({ sessions }: { sessions: { folder?: string } } = { sessions: {} }): string {
  return sessions.folder ? expandHome(sessions.folder) : join(homedir(), 'Nodgate', 'Sessions');
}

/** The session's code, if the folder is named like a session's own. */
export function codeOfFolder(folder: string): string | undefined {
  return /^\d{4}-\d\d-\d\d-([a-z]\d[a-z][a-z\d]+)$/.exec(basename(folder))?.[1];
}
