import type { Access, Depth } from '../access.ts';
import type { IndirectRead } from '../analysis.ts';
import type { ShellContext } from '../analysis-builder.ts';
import { absolute, entryExists } from '../disk.ts';
import { defineFlags, hasFlag, type Options, parseOptions, type Role } from './options.ts';

/** One call of a program. The program's entry reads its context here, and reports what the call does. */
export interface ProgramCall {
  shell: ShellContext;
  /** The real folder that it runs in. */
  folder: string;
  piped: boolean;
  /** The here-document or here-string that it is fed. */
  input: string | undefined;
  /** Words from a glob with several matches. The locale decides their order, so they may only be paths. */
  unordered: ReadonlySet<string>;
  /** Records a path. True if the access only reads, and all that it shows is now recorded. */
  recordPath(access: Access, word: string, depth?: Depth): boolean;
  /** The same call in another folder. */
  enter(folder: string): ProgramCall;
  /** Reports that the program runs this command. */
  run(words: string[]): void;
  /** Reports that the program runs this shell source. */
  script(source: string): void;
  /** Adds another form of this call for `ask` and `deny` rules to match. */
  addRuleCandidate(words: string[]): void;
  /** Reports that the program runs a command that cannot be determined. */
  markOpaque(): void;
  /** Reports that the program reads files that it does not name. */
  recordIndirectRead(read: IndirectRead): void;
  /** Receives a subcommand's flags, and its operands without the pattern. */
  onParsed?(options: Options, operands: string[]): void;
  /** Reports that one of the flags has the value `--`. */
  markFlagsEndUnclear(): void;
}

/** Reports what a call touches, and returns whether it is read-only. */
export type Program = (args: string[], call: ProgramCall) => boolean;

export type Programs = Record<string, Program>;

export interface Usage {
  /** The flags that do no harm beyond what their role says, in the notation of `defineFlags`. */
  flags?: string;
  /** The role of each operand; the last one repeats. A `script` given by a flag takes the place of the first. */
  operands?: Role[];
  /** Other flags after which the first operand is no longer the script. */
  scriptless?: string;
  /** Flags end at the first operand. */
  ordered?: boolean;
  /** The flags that make it descend into folders, or `true` if it always does. */
  recursive?: string | true;
  /** The flags that make it follow the links it meets on the way down. */
  followsLinks?: string | true;
  /** Whether it reads the working folder when given no path. */
  defaultsToCwd?: true | ((options: Options, call: ProgramCall) => boolean);
  /** It is not read-only if one of these variables is set: they add options that the command line does not show. */
  unlessSet?: string;
  safeScript?(script: string): boolean;
  /** A last condition for being read-only. */
  onlyIf?(options: Options, call: ProgramCall): boolean;
}

/** A program that is read-only when used as described. */
export function readOnly(usage: Usage): Program {
  return (args, call) => {
    const options = parseOptions(args, defineFlags(usage.flags ?? ''), usage.ordered);
    if (options.values.some(({ word }) => word === '--')) call.markFlagsEndUnclear();
    const harmless = judgeWords(usage, options, call);
    const configured = usage.unlessSet?.split(' ').some((name) => call.shell.env[name]);
    return harmless && options.known && !configured && (usage.onlyIf?.(options, call) ?? true);
  };
}

/** A program that is never read-only. It is described only to record the paths that it touches. */
export function mutating(usage: Usage): Program {
  return readOnly({ ...usage, onlyIf: () => false });
}

/** Picks by the first operand, or `''` if there is none. Only the listed flags may come before it. */
export function subcommands(globalFlags: string, table: Programs): Program {
  const programs = new Map(Object.entries(table));
  return (args, call) => {
    const { operands, known } = parseOptions(args, defineFlags(globalFlags), true);
    const [name = '', ...rest] = operands;
    const program = programs.get(name) ?? unknownProgram;
    // `git stash -- list` stashes a file named "list".
    const named = known && args.at(-operands.length - 1) !== '--' && !call.unordered.has(name);
    return program(program === unknownProgram ? args : rest, call) && named;
  };
}

/** For a program with no entry. A word that names an existing file is assumed to be read. */
export function unknownProgram(args: string[], call: ProgramCall): boolean {
  for (const word of args) recordIfExists(word.replace(/^(--?[\w-]+=|\w+=(?=@))?@?/, ''), call);
  return false;
}

export function recordIfExists(word: string, call: ProgramCall, depth?: Depth): boolean {
  return !entryExists(absolute(word, call.folder)) || call.recordPath('read', word, depth);
}

function judgeWords(usage: Usage, options: Options, call: ProgramCall): boolean {
  const applies = (flags: string | true | undefined): boolean => flags === true || hasFlag(options, flags ?? '');
  const tree = applies(usage.followsLinks) ? 'links' : 'tree';
  const depth = applies(usage.recursive) ? tree : 'entry';
  const judge = (role: Role | undefined, word: string, wordDepth?: Depth): boolean => {
    if (role === undefined) return false;
    if (role !== 'text' && role !== 'script') return call.recordPath(role, word, wordDepth);
    return !call.unordered.has(word) && (role === 'text' || (usage.safeScript?.(word) ?? true));
  };

  const scripted = options.values.some(({ role }) => role === 'script') || applies(usage.scriptless);
  const roles = (usage.operands ?? []).filter((role) => role !== 'script' || !scripted);
  const last = roles.at(-1);
  const pathless = options.operands.length < roles.length;
  const defaultsToCwd = pathless && (usage.defaultsToCwd === true || usage.defaultsToCwd?.(options, call));
  const verdicts = [
    ...options.values.map(({ role, word }) => judge(role, word)),
    ...options.operands.map((word, index) => judge(roles[index] ?? last, word, depth)),
    ...(last === 'read' || last === 'list' ? options.late.map((word) => recordIfExists(word, call, depth)) : []),
    !defaultsToCwd || judge(last, '.', depth),
  ];
  return !verdicts.includes(false);
}
