import { join } from 'node:path';
import { isFolder, isWithin, realPath } from '../../../system/paths.ts';
import { isSecretFile } from '../../secrets/detect.ts';
import { defineFlags, hasFlag, type Options, parseOptions } from '../programs/options.ts';
import {
  type Program,
  type ProgramCall,
  readOnly,
  recordIfExists,
  subcommands,
  type Usage,
} from '../programs/program.ts';
import { UNKNOWN } from '../words/pattern.ts';
import { checksSignatures } from './config.ts';
import { DIFF, HISTORY, REFS } from './flags.ts';
import { outputLevel, SHOWS_FILES, showsContent } from './output.ts';
import { readRepository, rootOf } from './repository.ts';

const GLOBAL_FLAGS = `-pPv -Cc= --no-pager --paginate --no-optional-locks --literal-pathspecs --bare --version
  --no-replace-objects --git-dir= --work-tree= --namespace= --config-env= --attr-source=`;
const HARMLESS_GLOBAL = /^(-[cCPv]|--(no-pager|no-optional-locks|literal-pathspecs|version))$/;
/** Without the first, git spells Chinese file names in octal. */
const HARMLESS_SETTING = /^(core\.quotepath|color\.ui)=\w+$/i;

const SHOWS_REMOTES = /^remote (-v|--verbose|get-url)|^config .*\.url$/;
/** Other settings may hold tokens. */
const PLAIN_SETTING = /^(user\.(name|email)|(core|init|pull|push)\.\w+|remote\..+\.url)$/;

/**
 * A read-only subcommand. An operand that is an existing path counts as read, since `git diff` compares any two files.
 */
function readOnlyGit(flags: string, { onlyIf, ordered, operands = ['text'] }: Usage = {}): Program {
  const parse = readOnly({
    ordered,
    flags,
    operands,
    onlyIf(options, call) {
      const paths = options.operands.slice(operands[0] === 'script' && !hasFlag(options, '-e') ? 1 : 0);
      const seen = paths.map((word) => recordIfExists(word, call, 'tree'));
      // Git hands arguments on between its parsers, and not all of them honour `--` or know which flags take values.
      const words = [...options.operands, ...options.values.map(({ word }) => word)];
      const flaglike = words.some((word) => /^--./s.test(word)) || paths.some((word) => word.startsWith('-'));
      call.onParsed?.(options, paths);
      return !seen.includes(false) && !flaglike && (onlyIf?.(options, call) ?? true);
    },
  });
  // The order of a glob's matches does not matter to a list of paths.
  return (args, call) => parse(args, operands[0] === 'text' ? { ...call, unordered: new Set() } : call);
}

/** Without one of these flags, an operand is the name of a branch or tag to create. */
function onlyLists(options: Options): boolean {
  return options.operands.length === 0 || hasFlag(options, '-l --list --contains --no-contains --merged --no-merged');
}

function showsPlainSetting({ operands }: Options): boolean {
  return operands.length === 1 && PLAIN_SETTING.test(operands[0] ?? '');
}

const log = readOnlyGit(`${DIFF} ${HISTORY} -cm -L= --cc --follow`);
const reflog = subcommands(HISTORY, { '': log, show: log });

const subcommand = subcommands('', {
  status: readOnlyGit(`-bsvz -u[=] --short --branch --long --verbose --show-stash --no-renames --porcelain[=]
    --untracked-files[=] --ignored[=] --ignore-submodules[=]`),
  log,
  show: log,
  reflog,
  diff: readOnlyGit(`${DIFF} --cached --staged --merge-base --no-index`),
  'diff-tree': readOnlyGit(`${DIFF} -r --no-commit-id --root`),
  shortlog: readOnlyGit(`${HISTORY} -ens --summary --numbered --email`),
  'rev-list': readOnlyGit(`${HISTORY} --count --objects --max-parents[=]`),
  blame: readOnlyGit('-beflnpstw -CM[=] -L= --porcelain --line-porcelain --show-email --date='),
  grep: readOnlyGit(
    `-acEFhHiIlLnoPqvwW -ABC= -e=script --cached --line-number --ignore-case --count --name-only --files-with-matches
      --word-regexp --fixed-strings --extended-regexp --heading --break --color[=]`,
    { operands: ['script', 'text'] },
  ),
  branch: readOnlyGit(`${REFS} -alrv --all --list --remotes --verbose --show-current --no-color`, {
    onlyIf: onlyLists,
  }),
  tag: readOnlyGit(`${REFS} -l -n[=] --list`, { onlyIf: onlyLists }),
  'for-each-ref': readOnlyGit(`${REFS} --count=`),
  'show-ref': readOnlyGit('-dq --heads --tags --head --verify --quiet --hash[=]'),
  'symbolic-ref': readOnlyGit('-q --short --quiet', { ordered: true, onlyIf: ({ operands }) => operands.length === 1 }),
  'rev-parse':
    readOnlyGit(`-q --verify --quiet --short[=] --abbrev-ref[=] --symbolic-full-name --show-toplevel --show-prefix
    --show-cdup --git-dir --git-common-dir --absolute-git-dir --is-inside-work-tree --is-shallow-repository`),
  'merge-base': readOnlyGit('-a --all --is-ancestor --fork-point'),
  describe: readOnlyGit('--all --tags --always --long --contains --exact-match --abbrev[=] --match='),
  'ls-files':
    readOnlyGit(`-cdimostuz --cached --deleted --modified --others --ignored --stage --unmerged --directory --eol
    --exclude-standard --full-name --error-unmatch`),
  'ls-tree': readOnlyGit('-dlrtz --long --name-only --full-name --full-tree'),
  'cat-file': readOnlyGit('-epst'),
  'check-ignore': readOnlyGit('-nqv --verbose --no-index'),
  'count-objects': readOnlyGit('-vH'),
  // After the name, even `--get` is a value to set.
  config: readOnlyGit('--get --local --global', { ordered: true, onlyIf: showsPlainSetting }),
  remote: subcommands('-v --verbose', { '': readOnly({}), 'get-url': readOnlyGit('--push --all') }),
  stash: subcommands('', { list: log, show: readOnlyGit(DIFF) }),
  worktree: subcommands('', { list: readOnly({ flags: '-v --porcelain' }) }),
});

function recordIndirectReads(words: string[], options: Options, operands: string[], call: ProgramCall): void {
  const [name = ''] = words;
  const depth = outputLevel(name, options);
  if (depth === 'nothing') return;
  const { folder } = call;
  const root = rootOf(folder);
  if (root)
    call.recordIndirectRead({ kind: 'git', folder, root, words, options, operands, namesOnly: depth === 'names' });
  // Given two folders, git may compare them as they are on the disk.
  const paths =
    name === 'diff' && depth === 'content' && operands.length === 2
      ? operands.map((word) => realPath(word, folder))
      : [];
  const onDisk = hasFlag(options, '--no-index') || paths.some((path) => !root || !isWithin(path, root));
  for (const path of onDisk ? paths.filter(isFolder) : []) call.recordIndirectRead({ kind: 'tree', path });
}

/** Git's own options. The operands are the subcommand and its arguments. */
export function parseGlobals(args: string[]): Options {
  return parseOptions(args, defineFlags(GLOBAL_FLAGS), true);
}

export function areHarmlessGlobals({ known, flags, values }: Options): boolean {
  return (
    known &&
    flags.every((flag) => HARMLESS_GLOBAL.test(flag)) &&
    values.every(({ flag, word }) => flag !== '-c' || HARMLESS_SETTING.test(word))
  );
}

export function git(args: string[], outer: ProgramCall): boolean {
  const globals = parseGlobals(args);
  const { values, operands, known } = globals;
  outer.addRuleCandidate(['git', ...operands]);
  // The subcommand may be further on, or an alias that was just defined.
  if (!known || values.some(({ word }) => /^alias\./i.test(word))) outer.addRuleCandidate(['git', UNKNOWN]);
  const harmless = areHarmlessGlobals(globals) && !args.some(checksSignatures);
  if (operands.length === 0) return harmless;
  const call = values.filter(({ flag }) => flag === '-C').reduce((inner, { word }) => inner.enter(word), outer);
  const ordered = !values.some(({ word }) => outer.unordered.has(word));
  const access = showsContent(operands) ? 'read' : 'list';
  const reads = subcommand(operands, {
    ...call,
    recordPath: (asked, word, depth) => call.recordPath(asked === 'read' ? access : asked, word, depth),
    onParsed: (options, paths) => recordIndirectReads(operands, options, paths, call),
  });
  // The address of a remote can hold a token.
  if (SHOWS_REMOTES.test(operands.join(' '))) {
    const config = join(rootOf(call.folder) ?? call.folder, '.git', 'config');
    if (isSecretFile(config)) call.recordPath('read', config);
  }
  if (!reads && !SHOWS_FILES.test(operands.join(' '))) return false;
  return readRepository(call, access) && reads && harmless && ordered;
}
