// New content goes into a temporary file beside its target, and a rename puts it in place all at once.

import { randomBytes } from 'node:crypto';
import {
  closeSync,
  existsSync,
  fchmodSync,
  fchownSync,
  fsync,
  fsyncSync,
  mkdirSync,
  openSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFile,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { inItsFolder } from '../../system/link-race.ts';
import { isWithin } from '../../system/paths.ts';
import {
  chunksOf,
  entryAt,
  isStillReal,
  MAX_WHOLE_BYTES,
  openFile,
  type Snapshot,
  snapshotOf,
  versionOf,
} from './disk.ts';
import { CHANGED, fileProblem } from './problems.ts';

const append = promisify(writeFile);
const flush = promisify(fsync);

/** The bytes themselves, or a file to copy them from as long as it is unchanged. */
export type Content = Buffer | { path: string; snapshot: Snapshot };

export function tempBeside(path: string): string {
  return join(dirname(path), `.nodgate-${randomBytes(8).toString('hex')}.tmp`);
}

export function discard(temp: string): void {
  if (existsSync(temp)) rmSync(temp);
}

/** The outermost folder that writing `path` would have to make. */
export function missingFolder(path: string): string | undefined {
  const parent = dirname(path);
  return existsSync(parent) ? undefined : (missingFolder(parent) ?? parent);
}

/** Removes the folders made for `path`, up to `outermost`, as far as they are empty. */
export function removeFolders(path: string, outermost: string): void {
  for (let folder = dirname(path); isWithin(folder, outermost); folder = dirname(folder)) {
    try {
      if (isStillReal(folder)) rmdirSync(folder);
    } catch {
      // It is in use, or was never made.
    }
  }
}

/** Creates `temp` with the owner and permissions of the file that it will replace, else with `mode`. */
function createTemp(temp: string, path: string, mode = 0o666): number {
  const replaced = entryAt(path);
  mkdirSync(dirname(temp), { recursive: true });
  const fd = inItsFolder(temp, (name) => openSync(name, 'wx+', replaced ? 0o600 : mode & 0o777));
  if (!replaced) return fd;
  for (const keep of [
    () => fchownSync(fd, -1, replaced.gid),
    () => fchownSync(fd, replaced.uid, -1),
    () => fchmodSync(fd, replaced.mode & 0o7777),
  ]) {
    try {
      keep();
    } catch {
      // Only root may give a file away, and some file systems have neither owners nor modes.
    }
  }
  return fd;
}

async function copyInto(fd: number, path: string, snapshot: Snapshot, signal: AbortSignal): Promise<void> {
  const source = openFile(path);
  try {
    for await (const chunk of chunksOf(source, signal)) await append(fd, chunk);
    if (snapshotOf(source).version !== snapshot.version) throw fileProblem(path, CHANGED);
  } finally {
    closeSync(source);
  }
}

/** Puts `content` on the disk in `temp`, and returns the version that `path` will have after the rename. */
export async function stage(temp: string, path: string, content: Content, signal: AbortSignal): Promise<string> {
  const fd = createTemp(temp, path, Buffer.isBuffer(content) ? undefined : content.snapshot.mode);
  try {
    if (Buffer.isBuffer(content)) await append(fd, content);
    else await copyInto(fd, content.path, content.snapshot, signal);
    await flush(fd);
    return Buffer.isBuffer(content) && content.length <= MAX_WHOLE_BYTES ? versionOf(content) : snapshotOf(fd).version;
  } finally {
    closeSync(fd);
  }
}

/** Replaces a file in one synchronous step, for putting old content back. */
export function replaceNow(temp: string, path: string, content: Buffer): void {
  const fd = createTemp(temp, path);
  try {
    writeFileSync(fd, content);
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
  rename(temp, path);
}

export function rename(from: string, to: string): void {
  inItsFolder(from, (source) => inItsFolder(to, (target) => renameSync(source, target)));
}

/** Makes renames and removals in a folder survive a power cut. */
export function flushFolder(folder: string): void {
  let fd: number | undefined;
  try {
    fd = openSync(folder, 'r');
    fsyncSync(fd);
  } catch {
    // Windows and some network disks cannot flush a folder.
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}
