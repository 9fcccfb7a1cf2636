// Programs that print text, or pass it through.
import { zcat } from './archives.ts';
import { looks, type Programs } from './program.ts';

const HEAD = '-qvz -NUM -nc= --quiet --silent --verbose --lines= --bytes=';

const xxd = looks({ flags: '-abeipu -cgls=', operands: ['read', 'write'], ordered: true });

/** `%n` assigns to a variable, as `-v` does. */
function printf([format = '-']: string[]): boolean {
  return !format.startsWith('-') && !/%[^a-zA-Z%]*[hjlLtz]*n/.test(format.replaceAll('%%', ''));
}

export const TEXT: Programs = {
  echo: () => true,
  printf: (args, call) => printf(args[0] === '--' ? args.slice(1) : args) && !call.unordered.has(args[0] ?? ''),
  true: () => true,
  false: () => true,
  ':': () => true,
  cat: looks({
    flags: '-AbeEnstTuv --number --number-nonblank --show-all --show-ends --show-tabs --squeeze-blank',
    operands: ['read'],
  }),
  zcat,
  head: looks({ flags: HEAD, operands: ['read'] }),
  tail: looks({
    flags: `${HEAD} -r`,
    operands: ['read'],
    // `+1f` is an old way to say "follow".
    only: ({ operands }) => !operands.some((word) => /^\+.*f/i.test(word)),
  }),
  wc: looks({ flags: '-clLmw --bytes --chars --lines --words --max-line-length', operands: ['read'] }),
  sort: looks({
    flags: `-bcCdfghiMnrRsuVz -kt= -o=write --output=write --reverse --unique --stable --check --numeric-sort
      --general-numeric-sort --human-numeric-sort --version-sort --ignore-case --key= --field-separator=`,
    operands: ['read'],
  }),
  uniq: looks({
    flags: '-cdDiuz -fsw= --count --repeated --unique --ignore-case --skip-fields= --skip-chars= --check-chars=',
    operands: ['read', 'write'],
    ordered: true,
  }),
  cut: looks({
    flags:
      '-nsz -bcdf= --complement --only-delimited --bytes= --characters= --delimiter= --fields= --output-delimiter=',
    operands: ['read'],
  }),
  tr: looks({ flags: '-cCdst --complement --delete --squeeze-repeats', operands: ['text'], ordered: true }),
  nl: looks({ flags: '-p -binsvw=', operands: ['read'] }),
  tac: looks({ flags: '-br -s=', operands: ['read'] }),
  rev: looks({ operands: ['read'] }),
  paste: looks({ flags: '-sz -d= --serial --delimiters=', operands: ['read'] }),
  join: looks({ flags: '-i -12aejotv= --header', operands: ['read'] }),
  comm: looks({ flags: '-123 --total', operands: ['read'] }),
  column: looks({ flags: '-tx -cos= --table --separator=', operands: ['read'] }),
  fold: looks({ flags: '-bs -w= --width=', operands: ['read'] }),
  expand: looks({ flags: '-i -t=', operands: ['read'] }),
  strings: looks({
    flags: '-a -NUM -net=',
    operands: ['read'],
    // `@file` holds more arguments.
    only: ({ operands, values }) => ![...operands, ...values.map(({ word }) => word)].some((word) => word[0] === '@'),
  }),
  od: looks({ flags: '-abcdovx -AjNt= -w[=]', operands: ['read'] }),
  hexdump: looks({ flags: '-bcCdovx -ns=', operands: ['read'] }),
  // It knows no bundles: `-ps` is one flag.
  xxd: (args, call) => xxd(args, call) && args.every((word) => /^(?!-)|^-[a-z]\d*$/.test(word)),
  base64: looks({ flags: '-dD -w= --decode --wrap=', operands: ['read'] }),
  iconv: looks({
    flags: '-cs -ft=script -o=write --from-code=script --to-code=script --output=write',
    operands: ['read'],
    // With a slash, an encoding's name is taken for the path of a character map.
    safeScript: (encoding) => /^[\w-]+(\/\/[A-Z]+)*$/.test(encoding),
  }),
  seq: looks({
    flags: '-w -s=',
    operands: ['text'],
    only: ({ operands }) => operands.every((word) => /^\d{1,6}$/.test(word)),
  }),
};
