import { UNKNOWN } from '../words/pattern.ts';
import { hasFlag } from './options.ts';
import { type ProgramCall, type Programs, readOnly } from './program.ts';

const GREP_RECURSIVE = '-r -R --recursive --dereference-recursive';

const grep = readOnly({
  flags: `-abcEFGhHiIlLnoPqrRsTUvwxzZ -NUM -ABCm= -e=script -f=read --regexp=script --file=read --extended-regexp
    --fixed-strings --perl-regexp --ignore-case --invert-match --word-regexp --line-regexp --count --only-matching
    --files-with-matches --files-without-match --quiet --silent --no-messages --with-filename --no-filename --text
    --line-number --byte-offset --null --line-buffered --recursive --dereference-recursive --no-group-separator
    --color[=] --colour[=] --after-context= --before-context= --max-count= --include= --exclude=
    --exclude-dir= --binary-files=`,
  operands: ['script', 'read'],
  scriptless: '-f --file',
  recursive: GREP_RECURSIVE,
  followsLinks: '-R --dereference-recursive',
  defaultsToCwd: (options) => hasFlag(options, GREP_RECURSIVE),
  unlessSet: 'GREP_OPTIONS',
});

const rg = readOnly({
  flags: `-0abcFHiIlLnNopPqsSuUvwx. -ABCdEgjmMrtT= -e=script -f=read --regexp=script --file=read --ignore-file=read
    --files --type-list --hidden --no-ignore --no-ignore-vcs --no-config --follow --fixed-strings --ignore-case
    --smart-case --case-sensitive --invert-match --word-regexp --line-regexp --count --count-matches --only-matching
    --files-with-matches --files-without-match --line-number --no-line-number --with-filename --no-filename --heading
    --no-heading --column --vimgrep --json --stats --trim --text --quiet --null --multiline --multiline-dotall
    --pcre2 --pretty --no-messages --unrestricted --max-columns-preview --glob= --iglob= --type= --type-not=
    --context= --after-context= --before-context= --max-count= --max-depth= --max-columns= --max-filesize= --color=
    --sort= --sortr= --replace= --encoding=`,
  operands: ['script', 'read'],
  scriptless: '-f --file --files',
  recursive: true,
  followsLinks: '-L --follow',
  defaultsToCwd: (options, call) => !call.piped || hasFlag(options, '--files -f --file'),
  unlessSet: 'RIPGREP_CONFIG_PATH',
});

function primaries(list: string): RegExp {
  return new RegExp(`^-(${list.trim().split(/\s+/).join('|')})$`);
}

const FIND_SWITCH = primaries(`a o and or not print print0 ls prune quit empty true false depth xdev mount daystart
  readable writable executable nouser nogroup follow`);
const FIND_TEXT = primaries(`i?name i?path i?wholename i?regex i?lname regextype x?type m(ax|in)depth size perm user
  group uid gid links inum fstype [acm](time|min) newer[acm]t printf`);
const FIND_REFERENCE = primaries('[ac]?newer samefile');
const FIND_OUTPUT = primaries('fprint0? fprintf fls');
const FIND_RUN = primaries('exec execdir ok okdir');

/** Its arguments are the folders to start from, then an expression. */
function find(args: string[], call: ProgramCall): boolean {
  const rest = args.slice(/^-[HLP]$/.test(args[0] ?? '') ? 1 : 0);
  const split = rest.findIndex((word) => /^(-.|[(!]$)/s.test(word));
  const starts = split < 0 ? rest : rest.slice(0, split);
  const expression = rest.slice(starts.length);
  const depth = args[0] === '-L' || expression.includes('-follow') ? 'links' : 'tree';
  const seen = (starts.length > 0 ? starts : ['.']).map((start) => call.recordPath('list', start, depth));
  if (expression.includes('-delete')) for (const start of starts) call.recordPath('write', start);
  return judgeExpression(expression, call) && !seen.includes(false);
}

function judgeExpression(words: string[], call: ProgramCall): boolean {
  let harmless = !words.some((word) => call.unordered.has(word));
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? '';
    if (FIND_TEXT.test(word)) at++;
    else if (FIND_REFERENCE.test(word)) harmless = call.recordPath('list', words[++at] ?? '') && harmless;
    else if (FIND_OUTPUT.test(word)) harmless = call.recordPath('write', words[++at] ?? '');
    else if (FIND_RUN.test(word)) {
      const start = ++at;
      while (at < words.length && words[at] !== ';' && !(words[at] === '+' && words[at - 1] === '{}')) at++;
      call.run(words.slice(start, at).map((each) => each.replaceAll('{}', UNKNOWN)));
      harmless = false;
    } else harmless &&= FIND_SWITCH.test(word) || /^[()!,]$/.test(word);
  }
  return harmless;
}

export const SEARCH: Programs = { grep, egrep: grep, fgrep: grep, rg, find };

const GREP_SKIPS = { file: '--exclude=', folder: '--exclude-dir=' };

/** The search programs that can skip files or folders by name, and the flag to put before each name. */
export const SKIP_FLAGS = {
  grep: GREP_SKIPS,
  egrep: GREP_SKIPS,
  fgrep: GREP_SKIPS,
  rg: { file: '--iglob=!', folder: '--iglob=!' },
};
