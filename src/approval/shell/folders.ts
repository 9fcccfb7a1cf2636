import { accessSync, constants } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { realPath } from '../../system/paths.ts';
import { absolute, attempt, statOf } from './disk.ts';
import type { Line } from './line.ts';
import { locate } from './touch.ts';
import { isKnown, UNKNOWN } from './words/pattern.ts';

/** Where the shell stands. Programs start from `real`, while `cd ..` starts from `logical`, its `$PWD`. */
export interface Folder {
  real: string;
  logical: string;
}

/** Where the shell may stand after a command that succeeded, and after one that failed. */
export interface Outcome {
  ok: Folder[];
  failed: Folder[];
}

/** Each `cd` that may fail doubles the possibilities. */
const MAX_FOLDERS = 64;

const NOWHERE: Folder = { real: `/${UNKNOWN}`, logical: `/${UNKNOWN}` };

export function startingFolder(real: string, { PWD }: NodeJS.ProcessEnv): Folder {
  const inherited = PWD !== undefined && isAbsolute(PWD) && attempt(() => realPath(PWD, '/')) === real;
  return { real, logical: inherited ? resolve(PWD) : real };
}

export function either(...lists: Folder[][]): Folder[] {
  const folders = new Map(lists.flat().map((folder) => [folder.logical, folder]));
  if (folders.size > MAX_FOLDERS) throw new RangeError('Too many possible folders');
  return [...folders.values()];
}

/** Follows `cd`, recording its target as read. `failed` is empty when the folder is there to enter. */
export function changeFolder(line: Line, from: Folder, args: string[]): Outcome {
  const operands = args.slice(/^(-[LP]|--)$/.test(args[0] ?? '') ? 1 : 0);
  const [target = line.place.home] = operands;
  if (operands.length > 1 || /^[-+]/.test(target) || !isKnown(target)) return lost(line, from);
  const searched = /^(\/|\.\.?(\/|$))/.test(target) ? [] : (line.place.env.CDPATH?.split(':') ?? []);
  const found = searched.map((base) => `${base || '.'}/${target}`).find((path) => canEnter(absolute(path, from.real)));
  const path = found ?? target;

  // Bash first folds `..` away in the text, and lets the system follow it only if that fails.
  const logical = resolve(from.logical, path);
  const [byText, bySystem] = [locate(line, '/', logical), locate(line, from.real, path)];
  if (!byText.path || !bySystem.path || !byText.certain || !bySystem.certain) return lost(line, from);
  const physical = { real: bySystem.path, logical: bySystem.path };
  const alternatives = byText.path === bySystem.path ? [] : [physical];
  const ok = args[0] === '-P' ? [physical] : [{ real: byText.path, logical }, ...alternatives];
  for (const { real } of ok) line.read(real, false, true);
  return { ok, failed: canEnter(absolute(path, from.real)) ? [] : [from] };
}

export function lost(line: Line, from: Folder): Outcome {
  line.plain = false;
  return { ok: [NOWHERE], failed: [from] };
}

function canEnter(path: string): boolean {
  return statOf(path)?.isDirectory() === true && attempt(() => accessSync(path, constants.X_OK) ?? true) === true;
}
