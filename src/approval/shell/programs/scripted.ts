// sed, awk and jq are languages. Only a subset of each is read-only: the part that cannot open a file, start a
// program or see the environment, and that every implementation reads the same way.
import { isKnown } from '../words/pattern.ts';
import { defineFlags, hasFlag, parseOptions } from './options.ts';
import { mutating, type Program, type Programs, readOnly, type Usage } from './program.ts';

/** A regular expression up to its delimiter. Versions of sed disagree on one inside brackets, so that is rejected. */
function sedRegex(delimiter: string): string {
  const member = String.raw`\[:[a-z]+:\]|\\[a-z.]|[^\]\[\\\n${delimiter}]`;
  return String.raw`(?:\\.|\[(?:\^|(?!\^))(?:${member})+\]|[^\[\\\n${delimiter}])*`;
}

const SED_ADDRESS = String.raw`(?:\d+(?:~\d+)?|\+\d+|\$|/${sedRegex('/')}/I?)`;
const SED_SUBSTITUTIONS = [...'/|#,@'].map(
  (mark) => String.raw`s[${mark}]${sedRegex(mark)}[${mark}](?:\\.|[^\\\n${mark}])*[${mark}][gpiI\d]*`,
);
const SED_COMMAND = new RegExp(
  String.raw`[\s;]*(?:${SED_ADDRESS}(?:, *${SED_ADDRESS})? *)?(?:! *)?` +
    String.raw`(?:\{|(?:[pPdnNgGhHxlqQ=}]|${SED_SUBSTITUTIONS.join('|')}) *(?=[;\n}]|$))`,
  'gy',
);

function isSafeSed(script: string): boolean {
  return /^[\s;]*$/.test(script.replace(SED_COMMAND, ''));
}

const SED_FLAGS = '-nErsuz -e=script --quiet --silent --regexp-extended --separate --null-data --expression=script';
const SED_EDIT_FLAGS = `${SED_FLAGS} -iI[=] --in-place[=] -f=read --file=read`;
const SED = { operands: ['script', 'read'], scriptless: '-f --file' } satisfies Usage;
const sedReading = readOnly({ ...SED, flags: SED_FLAGS, safeScript: isSafeSed });
const sedEditing = mutating({ ...SED, flags: SED_EDIT_FLAGS, operands: ['script', 'write'] });

const sed: Program = (args, call) => {
  const options = parseOptions(args, defineFlags(SED_EDIT_FLAGS));
  // BSD's `-i ''` is a flag and its value.
  if (hasFlag(options, '-i -I --in-place')) return sedEditing(args.filter(Boolean), call);
  // BSD's sed would take the operand before a late `-e` for its script.
  return sedReading(args, call) && !options.late.some((word) => /^-(\w*e|-expression)/.test(word));
};

/** Whether `sed` edits files in place, with a script that does nothing else. */
export function sedOnlyEdits(args: string[]): boolean {
  const options = parseOptions(args.filter(Boolean), defineFlags(SED_EDIT_FLAGS));
  const given = options.values.filter(({ role }) => role === 'script').map(({ word }) => word);
  const scripts = given.length > 0 ? given : options.operands.slice(0, 1);
  const inPlace = hasFlag(options, '-i -I --in-place') && !hasFlag(options, '-f --file');
  return options.known && inPlace && scripts.every((script) => isKnown(script) && isSafeSed(script));
}

const AWK_UNSAFE = /system|getline|ENVIRON|ARG[VC]|SYMTAB|PROCINFO|extension|while|func|@|\\\r?\n/;
const AWK_OPEN_LOOP = /\bfor\b(?! *\( *\w+ +in +\w+ *\)| *\( *\w+ *= *\w+ *; *\w+ *<=? *\w+ *; *\w+\+\+ *\))/;

/** Limits the time of the check, which is quadratic: each unclosed quote starts a new search to the end of the line. */
const MAX_AWK_LENGTH = 4000;

function isSafeAwk(script: string): boolean {
  if (script.length > MAX_AWK_LENGTH) return false;
  // Strings are blanked only up to the first regular expression or comment. After that, a quote may not start a string.
  const bare = script.replace(/"(?:\\.|[^"\\\n])*"|[/#].*/gs, (text) => (text.startsWith('"') ? '""' : text));
  // `>` and `|` redirect only after `print`.
  const printing = bare.slice(Math.max(0, bare.indexOf('print')));
  const redirects = bare.includes('print') && /[>|]/.test(printing.replace(/\|\||>=/g, ''));
  return !redirects && !AWK_UNSAFE.test(bare) && !AWK_OPEN_LOOP.test(bare);
}

const awk = readOnly({
  flags: '-Fv= -f=read',
  operands: ['script', 'read'],
  scriptless: '-f',
  ordered: true,
  safeScript: isSafeAwk,
  onlyIf: (options) => !hasFlag(options, '-f') && !options.values.some(({ word }) => AWK_UNSAFE.test(word)),
});

const JQ_UNSAFE = /(?<![\w.])(env|ENV|import|include|modulemeta|def|repeat|while|until|infinite)\b/;

export const SCRIPTED: Programs = {
  sed,
  awk,
  gawk: awk,
  mawk: awk,
  jq: readOnly({
    flags: `-acCejMnrRsS --raw-output --raw-input --compact-output --slurp --sort-keys --null-input --exit-status
      --join-output --tab --indent= --arg=text,text --argjson=text,text --slurpfile=text,read --rawfile=text,read`,
    operands: ['script', 'read'],
    safeScript: (filter) => !JQ_UNSAFE.test(filter),
  }),
};
