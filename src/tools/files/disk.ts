// Reads files without blocking on a pipe, following a swapped link or loading a huge file.

import { createHash } from 'node:crypto';
import { closeSync, constants, fstatSync, lstatSync, openSync, read, readSync, type Stats } from 'node:fs';
import { relative } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { promisify } from 'node:util';
import { z } from 'zod';
import { t } from '../../i18n/text.ts';
import { isOpenAt } from '../../system/link-race.ts';
import { expandHome, isWithin, realPath } from '../../system/paths.ts';
import type { CallContext } from '../contract.ts';
import { CHANGED, fileProblem, MISSING, toFileProblem } from './problems.ts';

/** A file up to this size is held in memory: it can be edited, and kept for undo. */
export const MAX_WHOLE_BYTES = 8 * 1024 ** 2;

const CHUNK_BYTES = 1024 ** 2;
const readAt = promisify(read);

export const pathInput = z.string().min(1);

export interface Snapshot {
  size: number;
  mode: number;
  /** Differs whenever the content does. */
  version: string;
  /** The content, or its first `MAX_WHOLE_BYTES` when not `whole`. */
  bytes: Buffer;
  whole: boolean;
}

export function resolvePath(path: string, context: CallContext): string {
  try {
    return realPath(expandHome(path), context.cwd);
  } catch (error) {
    throw toFileProblem(error, path);
  }
}

/** The shortest spelling that the model can pass back. */
export function shortPath(path: string, cwd: string): string {
  const short = isWithin(path, cwd) ? relative(cwd, path) || '.' : path;
  return short.startsWith('~') ? `./${short}` : short;
}

/** Whether a path that was real when it was judged still is: no link has been put in its way. */
export function isStillReal(path: string): boolean {
  return realPath(path, path) === path;
}

/** What is at a real path, if anything. */
export function entryAt(path: string): Stats | undefined {
  if (!isStillReal(path)) throw fileProblem(path, CHANGED);
  return lstatSync(path, { throwIfNoEntry: false });
}

function requireRegular(path: string, stats: Stats): void {
  if (stats.isFile()) return;
  throw fileProblem(
    path,
    stats.isDirectory()
      ? t('is a folder. Name a file in it; list_dir shows them.', '是文件夹，请指定其中的文件。')
      : t('is a device, pipe or socket. Name an ordinary file.', '是设备、管道或套接字，请指定普通文件。'),
  );
}

/** Opens an ordinary file for reading. The caller closes it. */
export function openFile(path: string): number {
  const stats = entryAt(path);
  if (!stats) throw fileProblem(path, MISSING);
  // Merely opening a device can have side effects, so the file type is checked first.
  requireRegular(path, stats);
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  if (isOpenAt(fd, path)) return fd;
  closeSync(fd);
  throw fileProblem(path, CHANGED);
}

/** Reads at most `limit` bytes, and leaves the descriptor's position alone. */
export function readStart(fd: number, limit: number): Buffer {
  // Files under /proc have content, yet a size of 0.
  const buffer = Buffer.allocUnsafe(Math.min(limit, fstatSync(fd).size || CHUNK_BYTES));
  let length = 0;
  while (length < buffer.length) {
    const count = readSync(fd, buffer, length, buffer.length - length, length);
    if (count === 0) break;
    length += count;
  }
  return length < buffer.length ? Buffer.from(buffer.subarray(0, length)) : buffer;
}

/** An open file or some bytes, in chunks. Other work runs between them, and each is valid only until the next is read. */
export async function* chunksOf(source: number | Buffer, signal: AbortSignal): AsyncGenerator<Buffer> {
  if (typeof source === 'number') return yield* fileChunks(source, signal);
  for (let at = 0; at < source.length; at += CHUNK_BYTES) {
    yield source.subarray(at, at + CHUNK_BYTES);
    await setImmediate(undefined, { signal });
  }
}

async function* fileChunks(fd: number, signal: AbortSignal): AsyncGenerator<Buffer> {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  for (let position = 0; ; ) {
    signal.throwIfAborted();
    const { bytesRead } = await readAt(fd, buffer, 0, buffer.length, position);
    if (bytesRead === 0) return;
    position += bytesRead;
    yield buffer.subarray(0, bytesRead);
  }
}

const versions = new WeakMap<Buffer, string>();

/** Each buffer is hashed once, so it must not change afterwards. */
export function versionOf(content: Buffer): string {
  const version = versions.get(content) ?? createHash('sha256').update(content).digest('base64url');
  versions.set(content, version);
  return version;
}

export function snapshotOf(fd: number): Snapshot {
  const { size, mode, ino, mtimeMs } = fstatSync(fd);
  const bytes = readStart(fd, MAX_WHOLE_BYTES);
  const whole = size <= MAX_WHOLE_BYTES;
  // Hashing gigabytes is too slow, and these three survive a rename.
  return { size, mode, bytes, whole, version: whole ? versionOf(bytes) : `${ino}:${size}:${mtimeMs}` };
}

/** The file as it is now, or nothing if there is none. */
export function snapshotAt(path: string): Snapshot | undefined {
  let fd: number | undefined;
  try {
    if (!entryAt(path)) return undefined;
    fd = openFile(path);
    return snapshotOf(fd);
  } catch (error) {
    throw toFileProblem(error, path);
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}
