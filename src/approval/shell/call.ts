import { basename, delimiter, isAbsolute, join } from 'node:path';
import { isWithin } from '../../system/paths.ts';
import { entryExists } from './disk.ts';
import { withoutGlobalOptions } from './family.ts';
import type { Line } from './line.ts';
import { FILES_ONLY, PROGRAMS } from './programs/list.ts';
import { type Call, unknownProgram } from './programs/program.ts';
import { SKIP_FLAGS } from './programs/search.ts';
import { locate, touch } from './touch.ts';
import { UNKNOWN } from './words/pattern.ts';

interface Setting extends Pick<Call, 'folder' | 'piped' | 'input' | 'unordered'> {
  line: Line;
  script(source: string, folder: string): void;
}

const BUILT_IN = new Set(['echo', 'printf', 'pwd', 'true', 'false', ':', 'test', '[', 'type', 'command']);

/** Hands fully expanded words to their program's entry in the table. Returns whether the call is read-only. */
export function judgeCall(words: string[], setting: Setting): boolean {
  const [name, ...args] = words;
  if (name === undefined) return false;
  const { line, unordered } = setting;
  // Where file names ignore case, `GIT push` works too.
  const program = basename(name).toLowerCase();
  for (const form of [words, [program, ...args], ...withoutGlobalOptions(program, args)]) line.mention(form);
  if (!FILES_ONLY.has(program)) line.seesMachine = true;
  const [treesBefore, sweepsBefore] = [line.trees.length, line.sweeps.length];
  const harmless = (PROGRAMS.get(program) ?? unknownProgram)(args, callIn(setting)) && name.endsWith(program);
  if (!harmless || !isInstalled(name, line) || [...unordered].some((word) => word.startsWith('-'))) {
    line.sweeps.length = sweepsBefore;
    return false;
  }
  for (const sweep of line.sweeps.slice(sweepsBefore)) if (sweep.kind === 'git' && name === 'git') sweep.args = args;
  // Git reads its own store and not the folder, and has said so itself.
  const trees = program === 'git' ? [] : line.trees.slice(treesBefore);
  for (const path of trees) line.sweeps.push({ kind: Object.hasOwn(SKIP_FLAGS, name) ? 'search' : 'tree', path });
  return true;
}

function callIn(setting: Setting): Call {
  const { line, folder, piped, input, unordered } = setting;
  return {
    place: line.place,
    folder,
    piped,
    input,
    unordered,
    touch: (access, word, depth) => touch(line, folder, access, word, depth),
    enter(word) {
      const { path, certain } = locate(line, folder, word);
      return callIn({ ...setting, folder: certain && path ? path : `/${UNKNOWN}` });
    },
    run: (words) => line.within(() => judgeCall(words, setting)),
    script: (source) => setting.script(source, folder),
    mention: (words) => line.mention(words),
    giveUp: () => line.giveUp(),
    sweep: (sweep) => line.sweeps.push(sweep),
    hasDashesAsValue() {
      line.flagsEndUnclear = true;
    },
  };
}

/** Whether the name leads to the system's own program, rather than to a function or a file of the project. */
function isInstalled(name: string, { place: { env, cwd, realCwd } }: Line): boolean {
  if (name.includes('/')) return /^(\/usr)?\/bin\/[^/]+$/.test(name);
  if (env[`BASH_FUNC_${name}%%`] !== undefined) return false;
  if (BUILT_IN.has(name)) return true;
  const folders = (env.PATH ?? '/usr/bin:/bin').split(delimiter);
  const projects = [cwd, realCwd].filter((path) => path !== '/');
  const isLocal = (folder: string): boolean => !isAbsolute(folder) || projects.some((path) => isWithin(folder, path));
  if (!folders.some(isLocal)) return true;
  const first = folders.find((folder) => !isAbsolute(folder) || entryExists(join(folder, name)));
  return first === undefined || !isLocal(first);
}
