// Walks folders for their secret files, nearest first, and lets other work run meanwhile.
import { type Dirent, readdirSync, realpathSync } from 'node:fs';
import { sep } from 'node:path';
import { timeSlicer } from '../../system/time-slicer.ts';
import { attempt } from '../shell/disk.ts';
import { DEPENDENCIES, isSecretFile, kindOf } from './kinds.ts';

const SEPARATOR = Buffer.from(sep);

export interface Found {
  /** Real paths. */
  files: string[];
  /** Links with a secret file's name, by their targets, which are among `files` whatever they are called. */
  links: Map<string, string>;
  /** The folders that hold a `.git`. */
  repositories: string[];
}

/** With `maxEntries` it is a quick look, which stops there and leaves out dependencies. It follows no link to a folder. */
export async function scan(
  roots: readonly string[],
  signal: AbortSignal,
  maxEntries = Number.POSITIVE_INFINITY,
): Promise<Found> {
  const found: Found = { files: [], links: new Map(), repositories: [] };
  // As bytes, since an unpacked archive can leave names that are not UTF-8.
  const folders = [...new Set(roots)].map((root) => Buffer.from(root));
  const breathe = timeSlicer(signal);
  let left = maxEntries;
  for (const folder of folders) {
    for (const entry of attempt(() => readdirSync(folder, { withFileTypes: true, encoding: 'buffer' })) ?? []) {
      if (left-- <= 0) return found;
      await breathe();
      const [name, path] = [entry.name.toString(), Buffer.concat([folder, SEPARATOR, entry.name])];
      if (name === '.git') noteRepository(found, folder.toString());
      else if (!entry.isDirectory()) noteFile(found, entry, path);
      else if (!(Number.isFinite(maxEntries) && DEPENDENCIES.has(name))) folders.push(path);
    }
  }
  return found;
}

function noteRepository(found: Found, folder: string): void {
  found.repositories.push(folder);
  const config = [folder, '.git', 'config'].join(sep);
  if (isSecretFile(config)) found.files.push(config);
}

function noteFile(found: Found, entry: Dirent<Buffer>, path: Buffer): void {
  if (entry.isFile() && isSecretFile(path)) found.files.push(path.toString());
  if (!entry.isSymbolicLink() || kindOf(path.toString()) === 'plain' || !isSecretFile(path)) return;
  const target = attempt(() => realpathSync.native(path));
  if (!target) return;
  found.files.push(target);
  found.links.set(target, path.toString());
}
