// Programs that run another command. They are never read-only; rules must see what is behind them.
import { isKnown, UNKNOWN } from '../words/pattern.ts';
import { defineFlags, flagValue, hasFlag, type Options, parseOptions } from './options.ts';
import { type Program, type ProgramCall, type Programs, recordIfExists } from './program.ts';

interface Wrapper {
  /** All of its flags. After an unknown flag, it is not known where the command starts. */
  flags?: string;
  /** How many operands come before the command. */
  skip?: number;
  /** Flags whose value is the folder to run in. */
  folder?: string;
  /** Flags whose value is shell source. */
  source?: string;
  /** What it does with the command's words, if not simply run them. */
  run?(words: string[], call: ProgramCall, options: Options): void;
}

function wraps({ flags = '', skip = 0, folder = '', source = '', run }: Wrapper): Program {
  return (args, outer) => {
    const options = parseOptions(args, defineFlags(`--help --version ${flags}`), true);
    if (!options.known) outer.markOpaque();
    for (const { role, word } of options.values) if (role === 'read' || role === 'write') outer.recordPath(role, word);
    const call = outer.enter(flagValue(options, folder) ?? '.');
    const words = options.operands.slice(skip);
    const script = flagValue(options, source);
    // An unknown word may turn out to be several, and hold the command itself.
    if (!args.slice(0, args.length - words.length).every(isKnown)) call.addRuleCandidate([UNKNOWN]);
    if (script !== undefined) call.script([script, ...words].join(' '));
    else if (run) run(words, call, options);
    else call.run(words);
    return false;
  };
}

function afterAssignments(words: string[], call: ProgramCall): void {
  const start = words.findIndex((word) => word !== '-' && !/^[^=\0]+=/.test(word));
  if (start >= 0) call.run(words.slice(start));
}

function asSource(words: string[], call: ProgramCall): void {
  call.script(words.join(' '));
}

/** A shell with no script of its own runs whatever it is fed. */
function fromInput(call: ProgramCall): void {
  call.script(call.input ?? UNKNOWN);
}

const shell: Program = (args, call) => {
  if (args.join() === '--version') return true;
  let at = 0;
  let letters = '';
  for (; /^[-+]/.test(args[at] ?? ''); at++) {
    const word = args[at] ?? '';
    if (/^--(rcfile|init-file)$/.test(word)) at++;
    if (word.startsWith('--')) continue;
    letters += word;
    at += word.replace(/[^oO]/g, '').length;
  }
  const operand = args[at];
  if (letters.includes('c')) call.script(operand ?? UNKNOWN);
  else if (operand === undefined || letters.includes('s')) fromInput(call);
  else runFile([operand], call);
  return false;
};

function runFile([file = '']: string[], call: ProgramCall): boolean {
  if (!isKnown(file) || /^\/(dev|proc)\//.test(file)) fromInput(call);
  else recordIfExists(file, call);
  return false;
}

const sudo = wraps({
  flags: `-AbEHiknPsSlvK -CDghpRTuU= --preserve-env[=] --login --shell --non-interactive --set-home --stdin --user=
    --group= --chdir=`,
  folder: '-D --chdir',
  run: (words, call, options) =>
    words.length === 0 && hasFlag(options, '-i -s --login --shell') ? fromInput(call) : afterAssignments(words, call),
});

const su: Program = (args, call) => {
  const script = flagValue(parseOptions(args, defineFlags('-cgGs= --command=')), '-c --command');
  if (script === undefined) fromInput(call);
  else call.script(script);
  return false;
};

const xargs = wraps({
  flags: `-0oprtx -dEIJLnPs= -eil[=] -a=read --null --no-run-if-empty --verbose --arg-file=read --delimiter= --max-args=
    --max-procs=`,
  run(words, call, options) {
    const mark = flagValue(options, '-I -J') ?? (hasFlag(options, '-i') ? '{}' : undefined);
    if (mark) call.run(words.map((word) => word.replaceAll(mark, UNKNOWN)));
    else call.run([...(words.length > 0 ? words : ['echo']), UNKNOWN]);
  },
});

const command = wraps({ flags: '-p' });

export const WRAPPERS: Programs = {
  ...Object.fromEntries(['bash', 'sh', 'zsh', 'dash', 'ksh', 'ash'].map((name) => [name, shell])),
  source: runFile,
  '.': runFile,
  eval: wraps({ run: asSource }),
  trap: wraps({ flags: '-lp', run: (words, call) => asSource(words.slice(0, 1), call) }),
  alias: wraps({
    flags: '-p',
    run(words, call) {
      for (const word of words) call.script(word.replace(/^[^=]*=?/, ''));
    },
  }),
  watch: wraps({ flags: '-bcegptwx -d[=] -n= --color --no-title --differences[=] --interval=', run: asSource }),
  command: (args, call) => (/^-[vV]$/.test(args[0] ?? '') ? true : command(args, call)),
  builtin: wraps({}),
  exec: wraps({ flags: '-cl -a=' }),
  env: wraps({
    flags: '-0iv -uCS= --ignore-environment --null --unset= --chdir= --split-string=',
    folder: '-C --chdir',
    source: '-S --split-string',
    run: afterAssignments,
  }),
  sudo,
  doas: sudo,
  su,
  xargs,
  nohup: wraps({}),
  busybox: wraps({}),
  setsid: wraps({ flags: '-cfw --fork --wait' }),
  time: wraps({ flags: '-alpqv -f= -o=write --verbose --format= --output=write' }),
  timeout: wraps({ flags: '-v -ks= --foreground --preserve-status --kill-after= --signal=', skip: 1 }),
  nice: wraps({ flags: '-NUM -n= --adjustment=' }),
  ionice: wraps({ flags: '-t -cn=' }),
  taskset: wraps({ flags: '-ac', skip: 1 }),
  stdbuf: wraps({ flags: '-eio=' }),
  caffeinate: wraps({ flags: '-dimsu -tw=' }),
  strace: wraps({ flags: '-cftTy -eps= -o=write' }),
  flock: wraps({
    flags: '-nosux -wE= --nonblock --timeout=',
    skip: 1,
    run: (words, call) => (/^(-c|--command)$/.test(words[0] ?? '') ? asSource(words.slice(1), call) : call.run(words)),
  }),
  npx: wraps({ flags: '-qy -cp= --yes --no --no-install --quiet --package= --call=', source: '-c --call' }),
};
