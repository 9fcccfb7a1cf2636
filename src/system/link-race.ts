// A sandboxed process can swap a folder for a link between the check of a path and its use, and so lead the gateway
// out of the project. On Linux, /proc tells what was really opened. Elsewhere only the earlier check applies.
import { closeSync, existsSync, openSync, readlinkSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { fsPath, pathFromBytes } from './raw-paths.ts';

const OPEN_FILES = '/proc/self/fd';
const CAN_TELL = existsSync(OPEN_FILES);
/** Linux's O_PATH and no more: it needs no permission to read the folder, and never blocks. */
const ONLY_LOCATE = 0x200000;

/** Whether the open file is the one at this real path. */
export function isOpenAt(fd: number, path: string): boolean {
  if (!CAN_TELL) return true;
  const opened = pathFromBytes(readlinkSync(`${OPEN_FILES}/${fd}`, 'buffer')).toLowerCase();
  // Some disks ignore case.
  return opened === path.toLowerCase() || opened === `${path.toLowerCase()} (deleted)`;
}

/** Calls `use` with a name for the real path `path` that stays in its folder, whatever happens to the folders above. */
export function inItsFolder<Result>(path: string, use: (name: string | Buffer) => Result): Result {
  if (!CAN_TELL) return use(fsPath(path));
  const fd = openSync(fsPath(dirname(path)), ONLY_LOCATE);
  try {
    if (!isOpenAt(fd, dirname(path))) throw new Error(`A folder of ${path} was replaced by a link.`);
    return use(fsPath(`${OPEN_FILES}/${fd}/${basename(path)}`));
  } finally {
    closeSync(fd);
  }
}
