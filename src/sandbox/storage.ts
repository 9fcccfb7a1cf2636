// The folder that the gateway keeps for each project's sandbox, in the user's cache. All of it can be made again.
import { createHash } from 'node:crypto';
import { lstat, readdir, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { realPath } from '../system/paths.ts';

const KEPT_MS = 30 * 24 * 3_600_000;
const NAME = /^[\da-f]{16}$/;

function allStorage(): string {
  return realPath(join(homedir(), '.cache', 'nodgate'), '/');
}

/** The project's commands can write only `caches`. */
export function storageOf(project: string): { root: string; caches: string; settings: string } {
  const root = join(allStorage(), createHash('sha256').update(project).digest('hex').slice(0, 16));
  return { root, caches: join(root, 'caches'), settings: join(root, 'settings') };
}

/** Copies are named for their content, so that one is made only once. */
export function nameFor(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex').slice(0, 32);
}

/** Never rejects. What cannot be removed stays. */
export function removeStorage(root: string): Promise<void> {
  return rm(root, { recursive: true, force: true }).catch(() => {});
}

/** Removes the folders in which no command has started for a month, except those of the projects `inUse`. */
export async function pruneStorage(now: number, inUse: string[]): Promise<void> {
  const names = await readdir(allStorage()).catch(() => []);
  for (const root of names.filter((name) => NAME.test(name)).map((name) => join(allStorage(), name))) {
    const isOld = await lstat(root).then(
      ({ mtimeMs }) => mtimeMs < now - KEPT_MS,
      () => false,
    );
    if (isOld && !inUse.some((project) => storageOf(project).root === root)) await removeStorage(root);
  }
}
