// Programs that list files, describe them or compare them.
import { type Call, looks, type Programs } from './program.ts';

const checksum = looks({ flags: '-btz --binary --text --tag', operands: ['read'] });

const tree = looks({
  flags: `-adfFilhpugsDCnrtvxJQN -LIP= --dirsfirst --noreport --prune --du --si --gitignore --matchdirs --ignore-case
    --charset= --filelimit= --sort=`,
  operands: ['list'],
  here: true,
  recursive: true,
  follows: '-l',
});

/** Only the simple forms: `-v 'a[$(…)]'` would run its subscript. */
function test(args: string[], call: Call): boolean {
  const words = args[0] === '!' ? args.slice(1) : args;
  const [first = '', second = ''] = words;
  if (call.unordered.size > 0) return false;
  if (words.length === 2) return /^-[nz]$/.test(first) || (/^-[edfhLrswx]$/.test(first) && call.touch('list', second));
  return words.length === 3 && /^(==?|!=|-(eq|ne|lt|le|gt|ge))$/.test(second);
}

export const FILES: Programs = {
  ls: looks({
    flags: `-1aAbBcCdfFgGhHiklLmnNopqQrRsStuUvxXZ@ -I=list --all --almost-all --human-readable --recursive --reverse
      --directory --inode --size --si --full-time --group-directories-first --numeric-uid-gid --dereference
      --classify[=] --color[=] --sort= --time= --time-style= --format= --ignore= --hide= --block-size=`,
    operands: ['list'],
    here: true,
    recursive: '-R --recursive',
    follows: '-L --dereference',
  }),
  // In `tree -Lo 1 out`, `o` is one more flag rather than the value of -L.
  tree: (args, call) => tree(args, call) && !args.some((word) => /^-[^-]*[LIP]./s.test(word)),
  du: looks({
    flags: `-0abchHkLlmPsSx -dBt= --all --apparent-size --bytes --total --human-readable --si --summarize --inodes
      --one-file-system --dereference --time[=] --max-depth= --block-size= --threshold= --exclude=`,
    operands: ['list'],
    here: true,
    recursive: true,
    follows: '-L --dereference',
  }),
  stat: looks({ flags: '-Lftx -c= --dereference --file-system --terse --format= --printf=', operands: ['list'] }),
  file: looks({ flags: '-bhiIkLN --brief --mime --mime-type --mime-encoding --dereference', operands: ['read'] }),
  readlink: looks({ flags: '-efmnqsvz --canonicalize', operands: ['list'] }),
  realpath: looks({ flags: '-emqsz --relative-to=list --relative-base=list', operands: ['list'] }),
  basename: looks({ flags: '-az -s= --multiple --suffix=', operands: ['text'] }),
  dirname: looks({ flags: '-z', operands: ['text'] }),
  pwd: looks({ flags: '-LP' }),
  diff: looks({
    flags: `-abBcdEiNpqrstTuwyZ -UCWIx= --brief --recursive --new-file --text --side-by-side --minimal --ignore-case
      --ignore-all-space --ignore-space-change --ignore-blank-lines --strip-trailing-cr --suppress-common-lines
      --report-identical-files --unified[=] --context[=] --color[=] --exclude= --width= --label=`,
    operands: ['read'],
    // Even without -r it opens the files in a folder, through links too.
    recursive: true,
    follows: true,
  }),
  cmp: looks({ flags: '-bls -in= --silent --quiet --verbose --bytes=', operands: ['read'] }),
  md5sum: checksum,
  sha1sum: checksum,
  sha256sum: checksum,
  sha512sum: checksum,
  cksum: checksum,
  shasum: looks({ flags: '-bt -a=', operands: ['read'] }),
  test,
  '[': (args, call) => args.at(-1) === ']' && test(args.slice(0, -1), call),
};
