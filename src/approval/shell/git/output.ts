// Tells whether a git command shows the content of files. A rule that denies a file must stop such a command.
import { defineFlags, hasFlag, type Options, parseOptions } from '../programs/options.ts';
import { HISTORY } from './flags.ts';

/** These read the repository even with a flag that is not known. */
export const SHOWS_FILES = /^(diff|diff-tree|show|log|whatchanged|grep|blame|cat-file|archive|status|stash show)( |$)/;

/** With only these flags, a subcommand shows names, sizes and messages, but no file content. */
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
    'ls-files': '-cdmoz --others --exclude-standard --error-unmatch',
    'check-ignore': '-nqv --verbose --no-index',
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

/** The subcommands that can print a file. `showsContent` also counts others, if they have a flag not listed above. */
const PRINTING = /^(diff|diff-tree|show|log|reflog|grep|blame|cat-file|stash)$/;
/** Without one of these, a log or a summary shows messages and names. `-S` and `-G` tell whether a file holds a text. */
const PATCH =
  '-p -u -U -W -L -S -G -c --cc --patch --unified --binary --check --word-diff --color-words --function-context';
const SUMMARY =
  '-s --no-patch --raw --stat --numstat --shortstat --name-only --name-status --summary --compact-summary --quiet';

/** How much a subcommand, as parsed, shows of the files that its commits change. */
export function outputLevel(name: string, options: Options): 'nothing' | 'names' | 'content' {
  if (name === 'status') return hasFlag(options, '-v --verbose') ? 'content' : 'nothing';
  if (!PRINTING.test(name)) return 'nothing';
  if (/^(grep|blame|cat-file)$/.test(name) || hasFlag(options, PATCH)) return 'content';
  if (name === 'diff' || name === 'show') return hasFlag(options, SUMMARY) ? 'names' : 'content';
  return 'nothing';
}
