import { basename, delimiter, isAbsolute, join } from 'node:path';
import { isWithin } from '../../system/paths.ts';
import type { Call } from './analysis.ts';
import type { AnalysisBuilder } from './analysis-builder.ts';
import { entryExists } from './disk.ts';
import { withoutGlobalOptions } from './family.ts';
import { FILES_ONLY, PROGRAMS } from './programs/list.ts';
import { type ProgramCall, unknownProgram } from './programs/program.ts';
import { SKIP_FLAGS } from './programs/search.ts';
import { recordPath, resolveWord } from './record-path.ts';
import { isKnown, toWords, UNKNOWN } from './words/pattern.ts';

interface CallSite extends Pick<ProgramCall, 'folder' | 'piped' | 'input' | 'unordered'> {
  analysis: AnalysisBuilder;
  wrapper?: string;
  script(source: string, folder: string): void;
}

const BUILT_IN = new Set(['echo', 'printf', 'pwd', 'true', 'false', ':', 'test', '[', 'type', 'command']);

/** Passes fully expanded words to their program's entry in `PROGRAMS`. Returns whether the call is read-only. */
export function judgeCall(words: string[], site: CallSite): boolean {
  const [name, ...args] = words;
  if (name === undefined) return false;
  const { analysis, unordered } = site;
  // Where file names ignore case, `GIT push` works too.
  const program = basename(name).toLowerCase();
  for (const form of [words, [program, ...args], ...withoutGlobalOptions(program, args)])
    analysis.addRuleCandidate(form);
  if (!FILES_ONLY.has(program)) analysis.seesMachine = true;
  const [treesBefore, indirectReadsBefore] = [analysis.trees.length, analysis.indirectReads.length];
  const call: Call = {
    program,
    args: toWords(args),
    folder: isKnown(site.folder) ? site.folder : undefined,
    installed: name.endsWith(program) && isInstalled(name, analysis),
    readOnly: false,
    wrapper: site.wrapper,
  };
  analysis.calls.push(call);
  const harmless = (PROGRAMS.get(program) ?? unknownProgram)(args, programCall({ ...site, wrapper: program }));
  if (!harmless || !call.installed || [...unordered].some((word) => word.startsWith('-'))) {
    analysis.indirectReads.length = indirectReadsBefore;
    return false;
  }
  for (const read of analysis.indirectReads.slice(indirectReadsBefore))
    if (read.kind === 'git' && name === 'git') read.args = args;
  // Git reads its object store and not the folder. Its entry has already recorded that.
  const trees = program === 'git' ? [] : analysis.trees.slice(treesBefore);
  for (const path of trees)
    analysis.indirectReads.push({ kind: Object.hasOwn(SKIP_FLAGS, name) ? 'search' : 'tree', path });
  call.readOnly = true;
  return true;
}

function programCall(site: CallSite): ProgramCall {
  const { analysis, folder, piped, input, unordered } = site;
  return {
    shell: analysis.shell,
    folder,
    piped,
    input,
    unordered,
    recordPath: (access, word, depth) => recordPath(analysis, folder, access, word, depth),
    enter(word) {
      const { path, certain } = resolveWord(analysis, folder, word);
      return programCall({ ...site, folder: certain && path ? path : `/${UNKNOWN}` });
    },
    run: (words) => analysis.insideWrapper(() => judgeCall(words, site)),
    script: (source) => site.script(source, folder),
    addRuleCandidate: (words) => analysis.addRuleCandidate(words),
    markOpaque: () => analysis.markOpaque(),
    recordIndirectRead: (read) => analysis.indirectReads.push(read),
    markFlagsEndUnclear() {
      analysis.flagsEndUnclear = true;
    },
  };
}

/** Whether the name leads to the system's own program, rather than to a function or a file of the project. */
export function isInstalled(name: string, { shell: { env, cwd, realCwd } }: AnalysisBuilder): boolean {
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
