// Whether a git command shows what files hold, which is what a rule about one of them is there to stop.
import { defineFlags, hasFlag, parseOptions } from '../programs/options.ts';
import { HISTORY } from './flags.ts';

/** These read the repository even with a flag that is not known. */
export const SHOWS_FILES = /^(diff|diff-tree|show|log|whatchanged|grep|blame|cat-file|archive|status|stash show)( |$)/;

/** With only these flags, a subcommand shows names, sizes and messages, and nothing of what a file holds. */
const NAMES_ONLY = new Map(
  Object.entries({
    status: '-bsz -u[=] --short --branch --porcelain[=] --untracked-files[=] --ignored[=]',
    log: `${HISTORY} --stat[=] --numstat --shortstat --name-only --name-status`,
    diff: '--cached --staged --stat[=] --numstat --shortstat --name-only --name-status',
    branch: '-alrv --all --list --remotes --verbose --show-current --merged[=] --no-merged[=] --contains[=]',
    describe: '--tags --always --long --abbrev[=]',
    config: '--get --local --global',
    shortlog: `${HISTORY} -ens`,
    'rev-list': `${HISTORY} --count`,
    tag: '-l --list',
    remote: '-v',
    'rev-parse': '--short[=] --abbrev-ref[=] --show-toplevel --is-inside-work-tree',
    'ls-files': '-cdmoz --others --exclude-standard',
  }),
);

export function showsContent([name = '', ...args]: string[]): boolean {
  if (name === 'stash' && args.join() === 'list') return false;
  const flags = NAMES_ONLY.get(name);
  if (flags === undefined) return true;
  const options = parseOptions(args, defineFlags(flags));
  const isPatch = name === 'diff' && !hasFlag(options, '--stat --numstat --shortstat --name-only --name-status');
  return isPatch || !options.known || options.values.some(({ word }) => word.startsWith('-'));
}
