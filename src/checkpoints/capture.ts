// Reads what is at one path, and stores its content.

import { closeSync, constants, fstatSync, lstatSync, openSync, readlinkSync } from 'node:fs';
import { attempt } from '../approval/shell/disk.ts';
import { isOpenAt } from '../system/link-race.ts';
import { errorCode } from '../system/paths.ts';
import { fsPath, pathFromBytes } from '../system/raw-paths.ts';
import { MAX_WHOLE_BYTES, readStart, versionOf } from '../tools/files/disk.ts';
import type { Contents } from './contents.ts';
import { statsAt } from './file-stats.ts';
import type { FileState } from './state.ts';

/** Whether it cannot be told if anything is there. */
export function isOutOfReach(path: string): boolean {
  try {
    lstatSync(fsPath(path), { throwIfNoEntry: false });
    return false;
  } catch (error) {
    return errorCode(error) !== 'ENOTDIR';
  }
}

/** Nothing if it cannot be read, or is no longer the ordinary file that it was. */
function contentAt(path: string): Buffer | undefined {
  const fd = attempt(() => openSync(fsPath(path), constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW));
  if (fd === undefined) return undefined;
  try {
    const stats = fstatSync(fd);
    const isWhole = stats.isFile() && stats.size <= MAX_WHOLE_BYTES && isOpenAt(fd, path);
    return isWhole ? readStart(fd, stats.size) : undefined;
  } finally {
    closeSync(fd);
  }
}

/** A pipe, socket or device counts as nothing. */
export function capture(path: string, contents: Contents, stats = statsAt(path)): FileState | undefined {
  if (!stats) return undefined;
  const mode = stats.mode & 0o7777;
  if (stats.isDirectory()) return { kind: 'folder', mode };
  if (stats.isSymbolicLink())
    return attempt(() => ({ kind: 'link', target: pathFromBytes(readlinkSync(fsPath(path), 'buffer')) }));
  if (!stats.isFile()) return undefined;
  const content = stats.size <= MAX_WHOLE_BYTES ? contentAt(path) : undefined;
  if (!content) return { kind: 'file', version: `${stats.ino}:${stats.size}:${stats.mtimeMs}`, held: false, mode };
  const version = versionOf(content);
  return { kind: 'file', version, held: contents.put(version, content), mode };
}
