// What a git command that is not read-only does, judged by its words alone. Pure.
import { isAbsolute } from 'node:path';
import type { Call } from '../analysis.ts';
import { names } from '../names.ts';
import { defineFlags, hasFlag, parseOptions } from '../programs/options.ts';
import { fromWords, isKnown, UNKNOWN } from '../words/pattern.ts';
import { areHarmlessGlobals, parseGlobals } from './commands.ts';

export interface GitCall {
  subcommand: string;
  args: string[];
  /** The folder that it works in, or the one that `clone` or `init` makes. It may hold `UNKNOWN`. */
  target: string;
  /** No option before the subcommand changes what git runs. */
  harmlessGlobals: boolean;
}

const ALWAYS_WRITES =
  names(`add stage commit pull fetch checkout switch restore merge rebase reset revert cherry-pick am
  rm mv init clone gc prune repack maintenance update-index update-ref read-tree filter-branch filter-repo`);

/** The first operands with which a group of subcommands only reads. An empty one stands for none. */
const READING_ACTIONS = new Map([
  ['stash', /^(list|show)$/],
  ['remote', /^(|get-url)$/],
  ['worktree', /^(|list)$/],
  ['submodule', /^(|status|summary|foreach)$/],
  ['notes', /^(|list|show)$/],
  ['bisect', /^(|log|view|visualize)$/],
  ['sparse-checkout', /^(|list)$/],
  ['lfs', /^(|ls-files|status|env|version)$/],
  ['reflog', /^(?!(expire|delete|drop)$)/],
]);

const LISTS_REFS = '-l --list --contains --no-contains --merged --no-merged --points-at';
const CLONE_FLAGS = `-bcjou= --branch= --config= --depth= --filter= --jobs= --origin= --reference= --template=
  --initial-branch= --shallow-since=`;

/** These can name a program to run, whichever subcommand takes them. Git accepts the start of a long flag too. */
const NAMES_PROGRAM = /^--(ex(e|$)|upl|rece|te|strategy(=|$)|conf)|^ext::/;
const SHORT_NAMES_PROGRAM = new Map([
  ['rebase', /^-[^-]*[xs]/],
  ['merge', /^-[^-]*s/],
  ['pull', /^-[^-]*s/],
  ['clone', /^-[^-]*[uc]/],
]);
const RUNS_COMMANDS = names('bisect submodule filter-branch filter-repo maintenance lfs');
const HARMLESS_KEY =
  /^(user\.(name|email)|init\.defaultbranch|pull\.(rebase|ff)|push\.\w+|core\.(autocrlf|quotepath))$/i;

/** `undefined` for another program, or if the subcommand is missing or not known. */
export function gitCallOf({ program, args: words, folder = UNKNOWN }: Call): GitCall | undefined {
  if (program !== 'git') return undefined;
  const globals = parseGlobals(fromWords(words));
  const [subcommand, ...args] = globals.operands;
  if (!subcommand || !isKnown(subcommand)) return undefined;
  const steps = globals.values.filter(({ flag }) => flag === '-C').map(({ word }) => word);
  if (subcommand === 'clone' || subcommand === 'init')
    steps.push(...parseOptions(args, defineFlags(CLONE_FLAGS)).operands.slice(subcommand === 'clone' ? 1 : 0));
  const target = steps.reduce((from, step) => (isAbsolute(step) ? step : `${from}/${step}`), folder);
  return { subcommand, args, target, harmlessGlobals: areHarmlessGlobals(globals) };
}

export function needsCredentials({ subcommand, args }: GitCall): boolean {
  return (subcommand === 'push' || subcommand === 'ls-remote') && !asksForHelp(args);
}

/** Whether it writes inside `.git`, or writes git's settings. */
export function writesRepository({ subcommand, args }: GitCall): boolean {
  if (asksForHelp(args)) return false;
  if (ALWAYS_WRITES.has(subcommand)) return true;
  const options = parseOptions(args, defineFlags('-m= --sort= --format= --file= --type= --default='));
  const { operands } = options;
  switch (subcommand) {
    case 'branch':
      if (hasFlag(options, '-u --set-upstream-to --unset-upstream --edit-description')) return true;
      return operands.length > 0 && !hasFlag(options, LISTS_REFS);
    case 'tag':
      return operands.length > 0 && !hasFlag(options, `${LISTS_REFS} -n -v --verify`);
    case 'config':
      if (hasFlag(options, '-e --edit --unset --unset-all --remove-section') || operands[0] === 'edit') return true;
      return operands.length > 1 && operands[0] !== 'get' && !options.flags.some((flag) => flag.startsWith('--get'));
    case 'symbolic-ref':
      return operands.length > 1 || hasFlag(options, '-d --delete');
    case 'apply':
      return hasFlag(options, '-3 --3way --index --cached') && !hasFlag(options, '--check');
    default:
      return READING_ACTIONS.get(subcommand)?.test(operands[0] ?? '') === false;
  }
}

/** Whether its words may make git run a program, now or later. Hooks and existing settings are not looked at. */
export function mayRunProgram({ subcommand, args, harmlessGlobals }: GitCall): boolean {
  if (!harmlessGlobals || RUNS_COMMANDS.has(subcommand)) return true;
  if (subcommand === 'config') return !HARMLESS_KEY.test(args.find((word) => !/^--(global|local)$/.test(word)) ?? '');
  return args.some((word) => NAMES_PROGRAM.test(word) || SHORT_NAMES_PROGRAM.get(subcommand)?.test(word));
}

function asksForHelp([first]: string[]): boolean {
  return first === '--help' || first === '-h';
}
