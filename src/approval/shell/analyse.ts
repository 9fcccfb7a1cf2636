import { realPath } from '../../system/paths.ts';
import type { ShellAnalysis } from './analysis.ts';
import { attempt } from './disk.ts';
import { startingFolder } from './folders.ts';
import { Line, type Place } from './line.ts';
import { walkSource } from './walk.ts';

/** Linux refuses a longer argument, so `bash -c` could not run it anyway. */
const MAX_LENGTH = 128 * 1024;

/**
 * Tells what `bash -c command` would do in `cwd`, without running anything. It never throws: what it
 * cannot follow is `opaque`. The answer rests on the disk as it is now, so ask again just before the run.
 */
export function analyseShell(command: string, { cwd, home, env }: Omit<Place, 'realCwd'>): ShellAnalysis {
  const realCwd = attempt(() => realPath(cwd, '/'));
  const line = new Line({ cwd, realCwd: realCwd ?? cwd, home, env });
  try {
    if (realCwd === undefined || command.length > MAX_LENGTH || command.includes('\0')) line.giveUp();
    else walkSource(command, { line, folders: [startingFolder(realCwd, env)], piped: false });
  } catch {
    // Out of budget or of stack, or the disk refused. What was found until then still counts.
    line.giveUp();
  }
  return line.result();
}
