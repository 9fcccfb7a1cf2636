// File system helpers that return `undefined` instead of throwing.
import { type Dirent, lstatSync, readdirSync, type Stats, statSync } from 'node:fs';
import { dirname, isAbsolute } from 'node:path';

/** Unlike `path.resolve` it keeps `..`, which only the system can follow past a link. */
export function absolute(path: string, folder: string): string {
  return isAbsolute(path) ? path : `${folder}/${path}`;
}

/** The folder and each one above it, nearest first. */
export function ancestors(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestors(parent)];
}

export function statOf(path: string): Stats | undefined {
  return attempt(() => statSync(path, { throwIfNoEntry: false }));
}

/** A link itself, not its target. */
export function entryOf(path: string): Stats | undefined {
  return attempt(() => lstatSync(path, { throwIfNoEntry: false }));
}

/** True for a dangling link too. */
export function entryExists(path: string): boolean {
  return entryOf(path) !== undefined;
}

export function listFolder(path: string): Dirent[] | undefined {
  return attempt(() => readdirSync(path, { withFileTypes: true }));
}

export function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
