// Changes what is at one path. A kill leaves the old state or the new one, and at most a temporary entry beside it.

import {
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  fsyncSync,
  mkdirSync,
  openSync,
  rmdirSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { attempt } from '../approval/shell/disk.ts';
import { inItsFolder } from '../system/link-race.ts';
import { fsPath } from '../system/raw-paths.ts';
import { isStillReal } from '../tools/files/disk.ts';
import { rename } from '../tools/files/staging.ts';
import type { Contents } from './contents.ts';
import { statsAt } from './file-stats.ts';
import type { FileState } from './state.ts';

/** Always the same, so that a run after a kill finds what the last one left. */
const TEMP_NAME = '.nodgate-undo.tmp';

/** The mode that a folder has while its content is being changed. */
export function writableMode(mode: number): number {
  return mode | 0o700;
}

/** A folder must be empty. */
export function removeEntry(path: string): void {
  inItsFolder(path, (name) => (statsAt(path)?.isDirectory() ? rmdirSync(name) : unlinkSync(name)));
}

export function removeTempIn(folder: string): void {
  const temp = join(folder, TEMP_NAME);
  if (statsAt(temp)) removeEntry(temp);
}

function makeFolders(path: string): void {
  if (statsAt(path)) return;
  makeFolders(dirname(path));
  inItsFolder(path, (name) => mkdirSync(name));
}

function writeTemp(temp: string, path: string, content: Buffer, mode: number | undefined): void {
  const replaced = statsAt(path);
  const fd = inItsFolder(temp, (name) => openSync(name, 'wx', (mode ?? replaced?.mode ?? 0o666) & 0o777));
  try {
    writeFileSync(fd, content);
    // Only root may give a file away, and some disks have neither owners nor modes.
    const owner = replaced ?? statsAt(dirname(path));
    if (owner) attempt(() => fchownSync(fd, owner.uid, owner.gid));
    const wanted = mode ?? replaced?.mode;
    if (wanted !== undefined) attempt(() => fchmodSync(fd, wanted & 0o7777));
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

export function setFolderMode(path: string, mode: number): void {
  const fd = inItsFolder(path, (name) => openSync(name, constants.O_DIRECTORY | constants.O_NOFOLLOW));
  attempt(() => fchmodSync(fd, mode));
  closeSync(fd);
}

/** Replaces what is at the path in one step. A folder that exists is left alone, and a new one gets its `writableMode`. */
export function put(path: string, state: FileState, contents: Contents): void {
  const folder = dirname(path);
  if (!isStillReal(folder)) throw new Error('its folder is now a link');
  if (state.kind === 'skipped' || (state.kind === 'folder' && statsAt(path))) return;
  makeFolders(folder);
  removeTempIn(folder);
  const temp = join(folder, TEMP_NAME);
  try {
    if (state.kind === 'link') inItsFolder(temp, (name) => symlinkSync(fsPath(state.target), name));
    else if (state.kind === 'folder') {
      makeFolders(temp);
      if (state.mode !== undefined) setFolderMode(temp, writableMode(state.mode));
    } else {
      const content = contents.get(state.version);
      if (!content) throw new Error('its content is no longer held');
      writeTemp(temp, path, content, state.mode);
    }
    rename(temp, path);
  } finally {
    removeTempIn(folder);
  }
}
