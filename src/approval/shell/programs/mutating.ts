// Programs that change files. They are listed so that a line that writes a protected path can be refused.
import { basename } from 'node:path';
import type { Access } from '../access.ts';
import { absolute, statOf } from '../disk.ts';
import { putInto, tar, unzip } from './archives.ts';
import { defineFlags, flagValue, hasFlag, type Options, parseOptions } from './options.ts';
import { mutating, type Program, type Programs, unknownProgram } from './program.ts';

/** For `cp` and similar programs: the last operand is the target file, or the folder that receives the others. */
function transfers(source: Access | undefined, flags = ''): Program {
  return (args, call) => {
    const options = parseOptions(args, defineFlags(`-tS= --target-directory= --suffix= ${flags}`));
    const sources = [...options.operands];
    const target = flagValue(options, '-t --target-directory') ?? (sources.length > 1 ? sources.pop() : '.') ?? '.';
    const into = !hasFlag(options, '-T') && statOf(absolute(target, call.folder))?.isDirectory();
    const depth = hasFlag(options, '-r -R -a --recursive --archive') ? 'tree' : 'entry';
    for (const word of sources) {
      if (source) call.recordPath(source, word, depth);
      call.recordPath('write', into ? `${target}/${basename(word)}` : target);
    }
    return false;
  };
}

const removes = mutating({ operands: ['remove'] });
const changesAttributes = mutating({
  flags: '--reference=list',
  operands: ['script', 'write'],
  scriptless: '--reference',
});

/** Programs that are mostly unknown, apart from the flags that name their output. */
function withOutputFlags(flags: string): Program {
  const program = mutating({ flags });
  return (args, call) => program(args, call) || unknownProgram(args, call);
}

const WGET_FLAGS = '-Oo=write -P= --output-document=write --directory-prefix=';
const CURL_FLAGS = '-o=write --output=write -XHdFuAeT=';

function downloadNames({ operands }: Options): string[] {
  // Parsing a very long host name takes seconds, and only the path matters here.
  const urls = operands.map((word) => word.replace(/^(\s*\w+:[/\\]*)[^/\\?#]{256,}/, '$1host'));
  return urls.filter((word) => URL.canParse(word)).map((word) => basename(new URL(word).pathname));
}

export const MUTATING: Programs = {
  rm: removes,
  rmdir: removes,
  unlink: removes,
  cp: transfers('read'),
  mv: transfers('remove'),
  ln: transfers(undefined),
  install: transfers('read', '-mog='),
  tee: mutating({ operands: ['write'] }),
  touch: mutating({ flags: '-dt= -r=list --date= --reference=list', operands: ['write'] }),
  mkdir: mutating({ flags: '-m= --mode=', operands: ['write'] }),
  mkfifo: mutating({ flags: '-m= --mode=', operands: ['write'] }),
  truncate: mutating({ flags: '-s= -r=list --size=', operands: ['write'] }),
  shred: mutating({ flags: '-ns=', operands: ['write'] }),
  // A mode such as `-w` looks like a flag.
  chmod: (args, call) =>
    changesAttributes(
      args.map((word) => word.replace(/^-(?=[rwxXst]+$)/, 'a-')),
      call,
    ),
  chown: changesAttributes,
  chgrp: changesAttributes,
  dd(args, call) {
    for (const word of args)
      if (/^[io]f=/.test(word)) call.recordPath(word[0] === 'i' ? 'read' : 'write', word.slice(3));
    return false;
  },
  wget(args, call) {
    const options = parseOptions(args, defineFlags(WGET_FLAGS));
    const folder = flagValue(options, '-P --directory-prefix') ?? '.';
    if (!hasFlag(options, '-O --output-document --spider')) putInto(folder, downloadNames(options), call);
    return withOutputFlags(WGET_FLAGS)(args, call);
  },
  unzip,
  tar,
  rsync: transfers('read', '-t -S -e= --exclude= --include='),
  scp: transfers('read', '-iPoFJ='),
  curl(args, call) {
    if (args.join() === '--version') return true;
    const options = parseOptions(args, defineFlags(CURL_FLAGS));
    if (hasFlag(options, '-O --remote-name')) putInto('.', downloadNames(options), call);
    return withOutputFlags(CURL_FLAGS)(args, call);
  },
};
