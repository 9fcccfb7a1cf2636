import { basename } from 'node:path';
import type { AnalysedCommand, Call, IndirectRead, Read, ShellAnalysis, Write } from './analysis.ts';
import { isSystemFact } from './system-facts.ts';
import { toWords } from './words/pattern.ts';

export interface ShellContext {
  cwd: string;
  realCwd: string;
  /** The user's, for `~` and `$HOME`. */
  home: string;
  /** What the command will get. */
  env: NodeJS.ProcessEnv;
}

/** Limits the work for one line. A unit is about one disk access, so the worst line takes a fraction of a second. */
const BUDGET = 20_000;
const MAX_WRAPPERS = 16;

/** With one of these set, bash runs a file first or changes how it expands words. */
const SHELL_SETTINGS = ['BASH_ENV', 'BASHOPTS', 'SHELLOPTS', 'GLOBIGNORE', 'POSIXLY_CORRECT'];

/** Collects what the walk finds in one command line. `result` returns it as a `ShellAnalysis`. */
export class AnalysisBuilder {
  readonly shell: ShellContext;
  plain = true;
  seesMachine = false;
  usesTemp = false;
  /** The shell may no longer behave as a fresh one, so no command is known to be read-only. */
  shellAltered: boolean;
  /** Variables assigned on the line itself. They are a best guess, and never a reason to run without approval. */
  readonly assigned = new Map<string, string>();
  readonly commands: AnalysedCommand[] = [];
  readonly calls: Call[] = [];
  /** Commands whose verdict depends on which files exist. */
  readonly dependingOnDisk = new Set<AnalysedCommand>();
  /** Commands that create files by a redirect. */
  readonly redirecting = new Set<AnalysedCommand>();
  /** Each folder whose files are read, in the order found. */
  readonly trees: string[] = [];
  readonly indirectReads: IndirectRead[] = [];
  /** A search has `--` as a flag's value, so a shell function cannot tell where its flags end. */
  flagsEndUnclear = false;
  #opaque = false;
  #budget = BUDGET;
  #depth = 0;
  readonly #ruleCandidates = new Map<string, readonly string[]>();
  readonly #reads = new Map<string, Read>();
  readonly #writes = new Map<string, Write>();

  constructor(shell: ShellContext) {
    this.shell = shell;
    this.shellAltered = SHELL_SETTINGS.some((name) => shell.env[name] !== undefined);
  }

  get isInsideWrapper(): boolean {
    return this.#depth > 0;
  }

  spend(units: number): void {
    this.#budget -= units;
    if (this.#budget < 0) throw new RangeError('The command is too big to analyse');
  }

  /** Analyses the command behind a wrapper such as `sudo`. An `allow` rule still sees only the wrapper. */
  insideWrapper(look: () => void): void {
    const { plain, commands } = this;
    const count = commands.length;
    if (++this.#depth > MAX_WRAPPERS) throw new RangeError('The command is wrapped too deeply');
    look();
    this.#depth--;
    this.plain = plain && !this.#opaque;
    commands.length = count;
  }

  /** Call when part of the line cannot be analysed. */
  markOpaque(): void {
    this.#opaque = true;
    this.plain = false;
  }

  addRuleCandidate([name = '', ...args]: readonly string[]): void {
    this.spend(1 + args.length / 20);
    const words = [basename(name), ...args];
    this.#ruleCandidates.set(JSON.stringify(words), words);
  }

  read(path: string, recursive: boolean, namesOnly = false): void {
    if (recursive && !namesOnly) this.trees.push(path);
    const earlier = this.#reads.get(path);
    const read: Read = { path, recursive: recursive || earlier?.recursive === true };
    if (!read.recursive && isSystemFact(path)) {
      read.systemFact = true;
      this.seesMachine = true;
    }
    this.#reads.set(path, namesOnly && (!earlier || earlier.namesOnly) ? { ...read, namesOnly } : read);
  }

  write({ path, redirect, into }: Write): void {
    const earlier = this.#writes.get(path);
    const write = { path, redirect: redirect || earlier?.redirect === true };
    this.#writes.set(path, into && (!earlier || earlier.into) ? { ...write, into } : write);
  }

  result(): ShellAnalysis {
    // In `echo > ./-o; sort *`, the redirect creates a file that the glob then passes as a flag.
    for (const command of this.dependingOnDisk) {
      if (this.redirecting.size > (this.redirecting.has(command) ? 1 : 0)) command.readOnly = false;
    }
    return {
      plain: this.plain,
      commands: this.commands,
      calls: this.calls,
      ...(this.usesTemp && { temp: { path: this.shell.env.TMPDIR } }),
      ruleCandidates: [...this.#ruleCandidates.values()].map(toWords),
      opaque: this.#opaque,
      seesMachine: this.seesMachine,
      reads: [...this.#reads.values()],
      writes: [...this.#writes.values()],
      indirectReads: this.indirectReads.map((read) =>
        read.kind === 'search' && this.flagsEndUnclear ? { ...read, kind: 'tree' } : read,
      ),
    };
  }
}
