import { lstatSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, sep } from 'node:path';
import { Problem } from '../i18n/problem.ts';
import { t } from '../i18n/text.ts';

const MAX_LINKS = 40;
const IF_THERE = { throwIfNoEntry: false };

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined;
}

export function expandHome(path: string, home = homedir()): string {
  return path === '~' || path.startsWith('~/') ? home + path.slice(1) : path;
}

/** Shortens a path in the home folder to `~/…`. */
export function tildePath(path: string, home = homedir()): string {
  return home !== sep && isWithin(path, home) ? `~${path.slice(home.length)}` : path;
}

/** Whether `path` is `folder` or lies inside it. Both must be real paths. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/**
 * Where the system would really read or write, even if nothing is there yet. `..` is left for the
 * system to follow, since `link/..` is the parent of the link's target, not of the link.
 */
export function realPath(path: string, cwd: string): string {
  return resolveLinks(isAbsolute(path) ? path : cwd + sep + path, { left: MAX_LINKS, path });
}

function resolveLinks(path: string, links: { left: number; path: string }): string {
  try {
    // Many paths do not exist yet, and a thrown error is much slower than a `stat`.
    if (statSync(path, IF_THERE)) return realpathSync.native(path);
  } catch (error) {
    if (!['ENOENT', 'ENOTDIR', 'EACCES', 'ELOOP'].includes(errorCode(error) ?? '')) throw error;
  }
  const parent = resolveLinks(dirname(path), links);
  const entry = join(parent, basename(path));
  const target = linkTarget(entry);
  if (target === undefined) return entry;
  if (links.left-- === 0) {
    throw new Problem(t(`${links.path} is a loop of symbolic links.`, `${links.path} 的符号链接形成了循环。`));
  }
  return resolveLinks(isAbsolute(target) ? target : parent + sep + target, links);
}

function linkTarget(path: string): string | undefined {
  try {
    return lstatSync(path, IF_THERE)?.isSymbolicLink() ? readlinkSync(path) : undefined;
  } catch {
    return undefined;
  }
}
