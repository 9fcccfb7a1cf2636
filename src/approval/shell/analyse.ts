import { realPath } from '../../system/paths.ts';
import type { ShellAnalysis } from './analysis.ts';
import { AnalysisBuilder, type ShellContext } from './analysis-builder.ts';
import { attempt } from './disk.ts';
import { startingFolder } from './folders.ts';
import { walkSource } from './walk.ts';

/** Linux refuses a longer argument, so `bash -c` could not run it anyway. */
const MAX_LENGTH = 128 * 1024;

/**
 * Tells what `bash -c command` would do in `cwd`, without running anything. It never throws: what it
 * cannot follow is `opaque`. The answer rests on the disk as it is now, so ask again just before the run.
 */
export function analyseShell(command: string, { cwd, home, env }: Omit<ShellContext, 'realCwd'>): ShellAnalysis {
  const realCwd = attempt(() => realPath(cwd, '/'));
  const analysis = new AnalysisBuilder({ cwd, realCwd: realCwd ?? cwd, home, env });
  try {
    if (realCwd === undefined || command.length > MAX_LENGTH || command.includes('\0')) analysis.markOpaque();
    else walkSource(command, { analysis, folders: [startingFolder(realCwd, env)], piped: false });
  } catch {
    // Out of budget or of stack, or the disk refused. What was found until then still counts.
    analysis.markOpaque();
  }
  return analysis.result();
}
