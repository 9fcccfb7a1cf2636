// Programs that list files, describe them or compare them.
import { type ProgramCall, type Programs, readOnly } from './program.ts';

const checksum = readOnly({ flags: '-btz --binary --text --tag', operands: ['read'] });

const tree = readOnly({
  flags: `-adfFilhpugsDCnrtvxJQN -LIP= --dirsfirst --noreport --prune --du --si --gitignore --matchdirs --ignore-case
    --charset= --filelimit= --sort=`,
  operands: ['list'],
  defaultsToCwd: true,
  recursive: true,
  followsLinks: '-l',
});

/** Only the simple forms: `-v 'a[$(…)]'` would run its subscript. */
function test(args: string[], call: ProgramCall): boolean {
  const words = args[0] === '!' ? args.slice(1) : args;
  const [first = '', second = ''] = words;
  if (call.unordered.size > 0) return false;
  if (words.length === 2)
    return /^-[nz]$/.test(first) || (/^-[edfhLrswx]$/.test(first) && call.recordPath('list', second));
  return words.length === 3 && /^(==?|!=|-(eq|ne|lt|le|gt|ge))$/.test(second);
}

export const FILES: Programs = {
  ls: readOnly({
    flags: `-1aAbBcCdfFgGhHiklLmnNopqQrRsStuUvxXZ@ -I=list --all --almost-all --human-readable --recursive --reverse
      --directory --inode --size --si --full-time --group-directories-first --numeric-uid-gid --dereference
      --classify[=] --color[=] --sort= --time= --time-style= --format= --ignore= --hide= --block-size=`,
    operands: ['list'],
    defaultsToCwd: true,
    recursive: '-R --recursive',
    followsLinks: '-L --dereference',
  }),
  // In `tree -Lo 1 out`, `o` is one more flag rather than the value of -L.
  tree: (args, call) => tree(args, call) && !args.some((word) => /^-[^-]*[LIP]./s.test(word)),
  du: readOnly({
    flags: `-0abchHkLlmPsSx -dBt= --all --apparent-size --bytes --total --human-readable --si --summarize --inodes
      --one-file-system --dereference --time[=] --max-depth= --block-size= --threshold= --exclude=`,
    operands: ['list'],
    defaultsToCwd: true,
    recursive: true,
    followsLinks: '-L --dereference',
  }),
  stat: readOnly({ flags: '-Lftx -c= --dereference --file-system --terse --format= --printf=', operands: ['list'] }),
  file: readOnly({ flags: '-bhiIkLN --brief --mime --mime-type --mime-encoding --dereference', operands: ['read'] }),
  readlink: readOnly({ flags: '-efmnqsvz --canonicalize', operands: ['list'] }),
  realpath: readOnly({ flags: '-emqsz --relative-to=list --relative-base=list', operands: ['list'] }),
  basename: readOnly({ flags: '-az -s= --multiple --suffix=', operands: ['text'] }),
  dirname: readOnly({ flags: '-z', operands: ['text'] }),
  pwd: readOnly({ flags: '-LP' }),
  diff: readOnly({
    flags: `-abBcdEiNpqrstTuwyZ -UCWIx= --brief --recursive --new-file --text --side-by-side --minimal --ignore-case
      --ignore-all-space --ignore-space-change --ignore-blank-lines --strip-trailing-cr --suppress-common-lines
      --report-identical-files --unified[=] --context[=] --color[=] --exclude= --width= --label=`,
    operands: ['read'],
    // Even without -r it opens the files in a folder, through links too.
    recursive: true,
    followsLinks: true,
  }),
  cmp: readOnly({ flags: '-bls -in= --silent --quiet --verbose --bytes=', operands: ['read'] }),
  md5sum: checksum,
  sha1sum: checksum,
  sha256sum: checksum,
  sha512sum: checksum,
  cksum: checksum,
  shasum: readOnly({ flags: '-bt -a=', operands: ['read'] }),
  test,
  '[': (args, call) => args.at(-1) === ']' && test(args.slice(0, -1), call),
};
