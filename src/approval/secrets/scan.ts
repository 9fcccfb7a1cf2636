// Walks folders for their secret files, nearest first, and lets other work run meanwhile.
import { type Dirent, readdirSync, realpathSync } from 'node:fs';
import { sep } from 'node:path';
import { readFolder } from '../../system/folders.ts';
import { yieldIfDue } from '../../system/time-slicer.ts';
import { attempt } from '../shell/disk.ts';
import { DEPENDENCIES, isSecretFile } from './detect.ts';

const ENTRIES_PER_YIELD = 64;

/** A path that is not valid UTF-8, as an unpacked archive can leave, must be kept as a Buffer. */
type Path = string | Buffer;

export interface ScanResult {
  /** Real paths. */
  files: string[];
  /** Maps a target to a link that has a secret file's name. The target is among `files`, whatever its own name. */
  links: Map<string, string>;
  /** The folders that hold a `.git`. */
  repositories: string[];
  /** The other files and folders, outside dependencies. */
  ordinary: string[];
}

export interface ScanOptions {
  maxEntries?: number;
  skipsDependencies?: boolean;
}

/** It follows no link to a folder. */
export async function scan(
  roots: readonly string[],
  signal: AbortSignal,
  { maxEntries, skipsDependencies }: ScanOptions = {},
): Promise<ScanResult> {
  const found: ScanResult = { files: [], links: new Map(), repositories: [], ordinary: [] };
  const folders = [...new Set(roots)].map((path: Path) => ({ path, isDependency: false }));
  let seen = 0;
  for (const folder of folders) {
    for (const entry of await entriesIn(folder.path)) {
      if (seen++ === maxEntries) return found;
      if (seen % ENTRIES_PER_YIELD === 0) await yieldIfDue(signal);
      const [name, path] = [entry.name.toString(), pathOf(folder.path, entry.name)];
      const isDependency = folder.isDependency || DEPENDENCIES.has(name);
      if (name === '.git') noteRepository(found, folder.path.toString());
      else if (entry.isDirectory() || !noteFile(found, entry, path)) {
        if (!isDependency) found.ordinary.push(path.toString());
        if (entry.isDirectory() && !(isDependency && skipsDependencies)) folders.push({ path, isDependency });
      }
    }
  }
  return found;
}

/** The names are bytes if any of them is not valid UTF-8. */
async function entriesIn(folder: Path): Promise<(Dirent | Dirent<Buffer>)[]> {
  const entries = typeof folder === 'string' ? await readFolder(folder).catch(() => []) : undefined;
  if (entries?.every(({ name }) => !name.includes('\uFFFD'))) return entries;
  return attempt(() => readdirSync(folder, { withFileTypes: true, encoding: 'buffer' })) ?? [];
}

function pathOf(folder: Path, name: Path): Path {
  return typeof name === 'string'
    ? `${folder}${sep}${name}`
    : Buffer.concat([Buffer.from(folder), Buffer.from(sep), name]);
}

function noteRepository(found: ScanResult, folder: string): void {
  found.repositories.push(folder);
  const config = [folder, '.git', 'config'].join(sep);
  if (isSecretFile(config)) found.files.push(config);
}

/** Returns whether it is secret. */
function noteFile(found: ScanResult, entry: Dirent | Dirent<Buffer>, path: Path): boolean {
  if (!isSecretFile(path)) return false;
  const target = entry.isSymbolicLink() ? attempt(() => realpathSync.native(path)) : undefined;
  found.files.push(target ?? path.toString());
  if (target) found.links.set(target, path.toString());
  return true;
}

/** A name that is not UTF-8 cannot be given to a sandbox, so the folder above it stands for a found file of that name. */
export function nameable(path: string): string {
  return path.replace(/\/[^/]*\uFFFD.*/s, '');
}
