import type { Options } from './programs/options.ts';

/** One program with its arguments, unquoted. A word that is known only at run time is `undefined`. */
export type Words = readonly (string | undefined)[];

export interface AnalysedCommand {
  /** As written, with the program's name unchanged: `./ls` stays `./ls`. */
  words: Words;
  /** A known program with known harmless flags, whose every path is in `reads`. */
  readOnly: boolean;
  /**
   * What a narrow Allow button may offer: the program and its subcommand, such as `npm test`, or the whole of
   * an unknown command. Never for a shell, an interpreter, a wrapper or a destructive program.
   */
  family?: string;
}

export interface Read {
  path: string;
  recursive: boolean;
  /** It sees names and sizes, as `ls`, `du` and `find` do, but no content. */
  namesOnly?: boolean;
}

export interface Write {
  path: string;
  redirect: boolean;
  /** It only puts files into this folder, as unpacking does. */
  into?: boolean;
}

/** A git command that may show what files hold. */
export interface GitRead {
  kind: 'git';
  /** Real paths: where it runs, and the top of its repository. */
  folder: string;
  root: string;
  /** All its words after `git`, unless it is started by a path and so no shell function can stand in for it. */
  args?: string[];
  /** From the subcommand on. */
  words: string[];
  /** The subcommand's flags, and their values. */
  options: Pick<Options, 'flags' | 'values'>;
  /** Its revisions and paths. */
  operands: string[];
  /** Of a commit it shows only which files changed. */
  namesOnly: boolean;
}

/** A read-only command's way through files that it does not name. A `search` can be told to skip some, and a `tree` cannot. */
export type IndirectRead = { kind: 'search' | 'tree'; path: string } | GitRead;

/** What a command line would do, as far as its syntax tree and the disk can tell. */
export interface ShellAnalysis {
  /**
   * The line is nothing but `commands` joined by pipes, `;`, `&&`, `||` or new lines, with literal words
   * and redirects. Only then can it be read-only, or be covered by an `allow` rule.
   */
  plain: boolean;
  commands: AnalysedCommand[];
  /**
   * Every command anywhere in the line, for `ask` and `deny` rules: also in substitutions and loops, and
   * behind `env`, `sudo`, `xargs` or `bash -c`, each with the folder taken off the program's name.
   */
  ruleCandidates: Words[];
  /** Part of the line could not be looked into (unparsable, too big, too deep), so `ruleCandidates` may lack commands. */
  opaque: boolean;
  /** It runs a program that shows more than the files that it names, such as `ps`. */
  seesMachine: boolean;
  /** Real paths that it plainly reads, whether or not it is read-only. Globs are expanded. */
  reads: Read[];
  /** Real paths that it plainly writes or removes, by a redirect or as an operand of `rm`, `cp`, `tee` and the like. */
  writes: Write[];
  indirectReads: IndirectRead[];
}
