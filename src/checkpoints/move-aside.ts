// A sandbox can protect a file that exists, but cannot forbid a name. So a file that runs by itself, and that a sandboxed
// command has created, is taken out of the project.

import { chmodSync, cpSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { attempt } from '../approval/shell/disk.ts';
import { inItsFolder } from '../system/link-race.ts';
import { errorCode } from '../system/paths.ts';
import { statsAt } from './file-stats.ts';

export interface MovedFile {
  from: string;
  /** Missing if it could not be moved. */
  to: string | undefined;
}

function move(from: string | Buffer, to: string): void {
  try {
    renameSync(from, to);
  } catch (error) {
    if (errorCode(error) !== 'EXDEV') throw error;
    cpSync(String(from), to, { recursive: true, verbatimSymlinks: true });
    rmSync(from, { recursive: true });
  }
}

/** `folder` is the session's own. The file gets a name under which nothing runs it. */
export function moveAside(from: string, folder: string): MovedFile {
  const to = attempt(() => {
    mkdirSync(join(folder, 'work'), { recursive: true });
    const target = join(mkdtempSync(join(folder, 'work', 'moved-')), `${basename(from).replace(/^\./, '_')}.moved`);
    inItsFolder(from, (name) => {
      // The command may have made its folder read-only, to keep it there.
      const parent = statsAt(dirname(from));
      if (parent && !(parent.mode & 0o200)) chmodSync(dirname(String(name)), parent.mode | 0o200);
      move(name, target);
    });
    return target;
  });
  return { from, to };
}
