import type { Options } from './programs/options.ts';

/** One program with its arguments, unquoted. A word that is known only at run time is `undefined`. */
export type Words = readonly (string | undefined)[];

export interface AnalysedCommand {
  /** As written, with the program's name unchanged: `./ls` stays `./ls`. */
  words: Words;
  /** A known program with known harmless flags, whose every path is in `reads`. */
  readOnly: boolean;
  /**
   * What a grant for this command would cover: the program and its subcommand, such as `npm test`, a runner and a
   * known tool, such as `npx vitest`, or the whole of an unknown command. Never set for a shell, an interpreter or a
   * wrapper that is given anything else, nor for a destructive program.
   */
  family?: string;
}

/** One run of a program, anywhere in the line. Its words are expanded, with the likely value of each variable. */
export interface Call {
  /** Its name without folders, in lower case. */
  program: string;
  args: Words;
  /** The real folder that it runs in, if that is known. */
  folder: string | undefined;
  /** The name leads to the system's own program, not to a function or a file of the project. */
  installed: boolean;
  readOnly: boolean;
  /** The program that was handed these words to run, such as `sudo`. */
  wrapper?: string;
}

export interface Read {
  path: string;
  recursive: boolean;
  /** It sees names and sizes, as `ls`, `du` and `find` do, but no content. */
  namesOnly?: boolean;
  /** A public fact about the system, such as `/etc/os-release`. It need not be in scope, but `deny` rules apply. */
  systemFact?: boolean;
}

export interface Write {
  path: string;
  redirect: boolean;
  /** It only puts files into this folder, as unpacking does. */
  into?: boolean;
}

/** A git command that may show the content of files. */
export interface GitRead {
  kind: 'git';
  /** Real paths: where it runs, and the top of its repository. */
  folder: string;
  root: string;
  /** All its words after `git`. Not set if git is started by a path, because no shell function can then replace it. */
  args?: string[];
  /** From the subcommand on. */
  words: string[];
  /** The subcommand's flags, and their values. */
  options: Pick<Options, 'flags' | 'values'>;
  /** Its revisions and paths. */
  operands: string[];
  /** It shows only which files a commit changed. */
  namesOnly: boolean;
}

/** A read-only command reads files that it does not name. A `search` can be told to skip some; a `tree` read cannot. */
export type IndirectRead = { kind: 'search' | 'tree'; path: string } | GitRead;

/** What a command line would do, as far as its syntax tree and the disk can tell. */
export interface ShellAnalysis {
  /**
   * The line is nothing but `commands` joined by pipes, `;`, `&&`, `||` or new lines, with literal words
   * and redirects. Only then can it be read-only, or be covered by an `allow` rule.
   */
  plain: boolean;
  commands: AnalysedCommand[];
  /** Every program but `cd`, also in substitutions and loops. A wrapper comes before the program that it runs. */
  calls: Call[];
  /** Set if the line uses `$TMPDIR` or `mktemp`. `path` is the value that `$TMPDIR` was taken to have. */
  temp?: { path: string | undefined };
  /**
   * What `ask` and `deny` rules are matched against: every command anywhere in the line, also in substitutions and
   * loops, and behind `env`, `sudo`, `xargs` or `bash -c`. Program names are given without their folders.
   */
  ruleCandidates: Words[];
  /** Part of the line could not be analysed (unparsable, too big, too deep), so `ruleCandidates` may lack commands. */
  opaque: boolean;
  /** It runs a program that shows more than the files that it names, such as `ps`. */
  seesMachine: boolean;
  /** Real paths that it is known to read, whether or not it is read-only. Globs are expanded. */
  reads: Read[];
  /**
   * Real paths that it is known to write or remove, by a redirect or as an operand of `rm`, `cp`, `tee` and the like.
   */
  writes: Write[];
  indirectReads: IndirectRead[];
}
