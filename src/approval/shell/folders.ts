import { accessSync, constants } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { realPath } from '../../system/paths.ts';
import type { AnalysisBuilder } from './analysis-builder.ts';
import { absolute, attempt, statOf } from './disk.ts';
import { resolveWord } from './record-path.ts';
import { isKnown, UNKNOWN } from './words/pattern.ts';

/** The shell's working folder. Programs start from `real`, while `cd ..` starts from `logical`, its `$PWD`. */
export interface WorkingFolder {
  real: string;
  logical: string;
}

/** The possible working folders after a command that succeeded, and after one that failed. */
export interface FoldersAfter {
  ok: WorkingFolder[];
  failed: WorkingFolder[];
}

/** Each `cd` that may fail doubles the possibilities. */
const MAX_FOLDERS = 64;

const UNKNOWN_FOLDER: WorkingFolder = { real: `/${UNKNOWN}`, logical: `/${UNKNOWN}` };

export function startingFolder(real: string, { PWD }: NodeJS.ProcessEnv): WorkingFolder {
  const inherited = PWD !== undefined && isAbsolute(PWD) && attempt(() => realPath(PWD, '/')) === real;
  return { real, logical: inherited ? resolve(PWD) : real };
}

export function unionOf(...lists: WorkingFolder[][]): WorkingFolder[] {
  const folders = new Map(lists.flat().map((folder) => [folder.logical, folder]));
  if (folders.size > MAX_FOLDERS) throw new RangeError('Too many possible folders');
  return [...folders.values()];
}

/** Follows `cd`, and records its target as read. `failed` is empty if the folder exists and can be entered. */
export function changeFolder(analysis: AnalysisBuilder, from: WorkingFolder, args: string[]): FoldersAfter {
  const operands = args.slice(/^(-[LP]|--)$/.test(args[0] ?? '') ? 1 : 0);
  const [target = analysis.shell.home] = operands;
  if (operands.length > 1 || /^[-+]/.test(target) || !isKnown(target)) return unknownFolder(analysis, from);
  const searched = /^(\/|\.\.?(\/|$))/.test(target) ? [] : (analysis.shell.env.CDPATH?.split(':') ?? []);
  const found = searched.map((base) => `${base || '.'}/${target}`).find((path) => canEnter(absolute(path, from.real)));
  const path = found ?? target;

  // Bash first removes `..` from the path as text. Only if that fails does it let the system resolve the path.
  const logical = resolve(from.logical, path);
  const [byText, bySystem] = [resolveWord(analysis, '/', logical), resolveWord(analysis, from.real, path)];
  if (!byText.path || !bySystem.path || !byText.certain || !bySystem.certain) return unknownFolder(analysis, from);
  const physical = { real: bySystem.path, logical: bySystem.path };
  const alternatives = byText.path === bySystem.path ? [] : [physical];
  const ok = args[0] === '-P' ? [physical] : [{ real: byText.path, logical }, ...alternatives];
  for (const { real } of ok) analysis.read(real, false, true);
  return { ok, failed: canEnter(absolute(path, from.real)) ? [] : [from] };
}

/** For a `cd` whose target cannot be known. The line is then no longer plain. */
export function unknownFolder(analysis: AnalysisBuilder, from: WorkingFolder): FoldersAfter {
  analysis.plain = false;
  return { ok: [UNKNOWN_FOLDER], failed: [from] };
}

function canEnter(path: string): boolean {
  return statOf(path)?.isDirectory() === true && attempt(() => accessSync(path, constants.X_OK) ?? true) === true;
}
