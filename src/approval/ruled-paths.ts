// The paths that `deny` and `ask` rules name. A sandboxed program cannot stop to ask, so for it both kinds forbid.
import { basename, dirname, join } from 'node:path';
import type { Config } from '../config/schema.ts';
import { entriesOf } from '../system/sandbox/layers.ts';
import { type Rule, rulesFor } from './rules.ts';

/** A rule's path is a case-insensitive prefix, so it can match several entries of a folder. */
function pathsMatching(prefix: string): string[] {
  const start = basename(prefix).toLowerCase();
  const entries = entriesOf(dirname(prefix)).filter(({ name }) => name.toLowerCase().startsWith(start));
  // A symbolic link is judged by its target and not by its name, as everywhere else.
  const others = entries.filter((entry) => !entry.isSymbolicLink()).map(({ name }) => join(dirname(prefix), name));
  return [prefix, ...others];
}

function pathsOf(rules: Rule[]): string[] {
  return rules.filter(({ words }) => words.length > 0).flatMap((rule) => pathsMatching(rule.path()));
}

export class RuledPaths {
  constructor(
    private readonly freshConfig: () => Config,
    private readonly resolverAt: (cwd: string) => (path: string) => string,
  ) {}

  /** `all`: no file may be read at all. */
  unreadable(cwd: string, tool: 'run_script' | 'run_bash'): { paths: string[]; all: boolean } {
    // The argument of a rule for `run_bash` is a command, unless it is written as a path.
    const own = this.#rules(tool, cwd).filter(({ words }) => tool === 'run_script' || /^[/~.]/.test(words[0] ?? ''));
    const denied = rulesFor('read_file', this.freshConfig().approval.deny, this.resolverAt(cwd));
    return {
      paths: pathsOf([...this.#rules('read_file', cwd), ...own]),
      all: denied.some(({ words }) => words.length === 0),
    };
  }

  /** What the file tools may not write unasked. A sandboxed command must not be a way around that. */
  unwritable(cwd: string): string[] {
    // A bare word in a rule for every tool may be meant as a command, such as `*:docker`.
    const isPath = ({ anyTool, words }: Rule): boolean => !anyTool || /^[/~.]/.test(words[0] ?? '');
    return pathsOf(['write_file', 'edit_file', 'edit_files'].flatMap((tool) => this.#rules(tool, cwd)).filter(isPath));
  }

  #rules(tool: string, cwd: string): Rule[] {
    const { deny, ask } = this.freshConfig().approval;
    return rulesFor(tool, [...deny, ...ask], this.resolverAt(cwd));
  }
}
