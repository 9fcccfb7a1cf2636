import { constants, lstatSync, type Stats } from 'node:fs';
import { attempt } from '../approval/shell/disk.ts';
import { fsPath } from '../system/raw-paths.ts';

/** Node's own `Stats` carry four dates. Keeping one for each file of a project made garbage collection most of a look. */
export class FileStats {
  readonly dev: number;
  readonly ino: number;
  readonly mode: number;
  readonly nlink: number;
  readonly uid: number;
  readonly gid: number;
  readonly size: number;
  readonly mtimeMs: number;
  readonly ctimeMs: number;

  constructor(stats: Stats) {
    this.dev = stats.dev;
    this.ino = stats.ino;
    this.mode = stats.mode;
    this.nlink = stats.nlink;
    this.uid = stats.uid;
    this.gid = stats.gid;
    this.size = stats.size;
    this.mtimeMs = stats.mtimeMs;
    this.ctimeMs = stats.ctimeMs;
  }

  isFile(): boolean {
    return (this.mode & constants.S_IFMT) === constants.S_IFREG;
  }

  isDirectory(): boolean {
    return (this.mode & constants.S_IFMT) === constants.S_IFDIR;
  }

  isSymbolicLink(): boolean {
    return (this.mode & constants.S_IFMT) === constants.S_IFLNK;
  }
}

/** A link itself, not its target. Nothing if it is not there, or cannot be reached. */
export function statsAt(path: string): FileStats | undefined {
  const stats = attempt(() => lstatSync(fsPath(path), { throwIfNoEntry: false }));
  return stats && new FileStats(stats);
}
