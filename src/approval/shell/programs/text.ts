// Programs that print text, or pass it through.
import { zcat } from './archives.ts';
import { type Programs, readOnly } from './program.ts';

const HEAD = '-qvz -NUM -nc= --quiet --silent --verbose --lines= --bytes=';

const xxd = readOnly({ flags: '-abeipu -cgls=', operands: ['read', 'write'], ordered: true });

/** `%n` assigns to a variable, as `-v` does. */
function printf([format = '-']: string[]): boolean {
  return !format.startsWith('-') && !/%[^a-zA-Z%]*[hjlLtz]*n/.test(format.replaceAll('%%', ''));
}

const MAX_SLEEP_SECONDS = 300;

/** A longer wait holds up the task, so it asks. */
function sleep([time = '', more]: string[]): boolean {
  const [, amount, unit] = /^(\d*\.?\d+)([sm]?)$/.exec(time) ?? [];
  return more === undefined && Number(amount) * (unit === 'm' ? 60 : 1) <= MAX_SLEEP_SECONDS;
}

export const TEXT: Programs = {
  echo: () => true,
  printf: (args, call) => printf(args[0] === '--' ? args.slice(1) : args) && !call.unordered.has(args[0] ?? ''),
  true: () => true,
  false: () => true,
  ':': () => true,
  sleep,
  cat: readOnly({
    flags: '-AbeEnstTuv --number --number-nonblank --show-all --show-ends --show-tabs --squeeze-blank',
    operands: ['read'],
  }),
  zcat,
  head: readOnly({ flags: HEAD, operands: ['read'] }),
  tail: readOnly({
    flags: `${HEAD} -r`,
    operands: ['read'],
    // `+1f` is an old way to say "follow".
    onlyIf: ({ operands }) => !operands.some((word) => /^\+.*f/i.test(word)),
  }),
  wc: readOnly({ flags: '-clLmw --bytes --chars --lines --words --max-line-length', operands: ['read'] }),
  sort: readOnly({
    flags: `-bcCdfghiMnrRsuVz -kt= -o=write --output=write --reverse --unique --stable --check --numeric-sort
      --general-numeric-sort --human-numeric-sort --version-sort --ignore-case --key= --field-separator=`,
    operands: ['read'],
  }),
  uniq: readOnly({
    flags: '-cdDiuz -fsw= --count --repeated --unique --ignore-case --skip-fields= --skip-chars= --check-chars=',
    operands: ['read', 'write'],
    ordered: true,
  }),
  cut: readOnly({
    flags:
      '-nsz -bcdf= --complement --only-delimited --bytes= --characters= --delimiter= --fields= --output-delimiter=',
    operands: ['read'],
  }),
  tr: readOnly({ flags: '-cCdst --complement --delete --squeeze-repeats', operands: ['text'], ordered: true }),
  nl: readOnly({ flags: '-p -binsvw=', operands: ['read'] }),
  tac: readOnly({ flags: '-br -s=', operands: ['read'] }),
  rev: readOnly({ operands: ['read'] }),
  paste: readOnly({ flags: '-sz -d= --serial --delimiters=', operands: ['read'] }),
  join: readOnly({ flags: '-i -12aejotv= --header', operands: ['read'] }),
  comm: readOnly({ flags: '-123 --total', operands: ['read'] }),
  column: readOnly({ flags: '-tx -cos= --table --separator=', operands: ['read'] }),
  fold: readOnly({ flags: '-bs -w= --width=', operands: ['read'] }),
  expand: readOnly({ flags: '-i -t=', operands: ['read'] }),
  strings: readOnly({
    flags: '-a -NUM -net=',
    operands: ['read'],
    // `@file` holds more arguments.
    onlyIf: ({ operands, values }) => ![...operands, ...values.map(({ word }) => word)].some((word) => word[0] === '@'),
  }),
  od: readOnly({ flags: '-abcdovx -AjNt= -w[=]', operands: ['read'] }),
  hexdump: readOnly({ flags: '-bcCdovx -ns=', operands: ['read'] }),
  // xxd does not bundle flags: `-ps` is one flag.
  xxd: (args, call) => xxd(args, call) && args.every((word) => /^(?!-)|^-[a-z]\d*$/.test(word)),
  base64: readOnly({ flags: '-dD -w= --decode --wrap=', operands: ['read'] }),
  iconv: readOnly({
    flags: '-cs -ft=script -o=write --from-code=script --to-code=script --output=write',
    operands: ['read'],
    // With a slash, an encoding's name is taken for the path of a character map.
    safeScript: (encoding) => /^[\w-]+(\/\/[A-Z]+)*$/.test(encoding),
  }),
  seq: readOnly({
    flags: '-w -s=',
    operands: ['text'],
    onlyIf: ({ operands }) => operands.every((word) => /^\d{1,6}$/.test(word)),
  }),
};
