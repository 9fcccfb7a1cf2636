import { realPath } from '../../system/paths.ts';
import type { ShellAnalysis } from './analysis.ts';
import { AnalysisBuilder, type ShellContext } from './analysis-builder.ts';
import { attempt } from './disk.ts';
import { startingFolder } from './folders.ts';
import { walkSource } from './walk.ts';

/** Linux refuses a longer argument, so `bash -c` could not run it anyway. */
const MAX_LENGTH = 128 * 1024;

/**
 * Tells what `bash -c command` would do in `cwd`, without running anything. It never throws: a line that it cannot
 * follow is marked `opaque`. The result depends on the current state of the disk, so analyse again just before the run.
 */
export function analyseShell(command: string, { cwd, home, env }: Omit<ShellContext, 'realCwd'>): ShellAnalysis {
  const realCwd = attempt(() => realPath(cwd, '/'));
  const analysis = new AnalysisBuilder({ cwd, realCwd: realCwd ?? cwd, home, env });
  try {
    if (realCwd === undefined || command.length > MAX_LENGTH || command.includes('\0')) analysis.markOpaque();
    else walkSource(command, { analysis, folders: [startingFolder(realCwd, env)], piped: false });
  } catch {
    // The work budget or the stack ran out, or a disk access failed. What was found so far still counts.
    analysis.markOpaque();
  }
  return analysis.result();
}
