// Hardly ever read-only. They are here so that a line which plainly writes a protected path can be refused.
import { basename } from 'node:path';
import { absolute, statOf } from '../disk.ts';
import type { Access } from '../touch.ts';
import { listsTar, listsZip } from './archives.ts';
import { defineFlags, flagValue, hasFlag, parseOptions } from './options.ts';
import { changes, type Program, type Programs, unknownProgram } from './program.ts';

/** `cp` and its kin: the last operand is the target, or the folder that gets the others. */
function transfers(source: Access | undefined, flags = ''): Program {
  return (args, call) => {
    const options = parseOptions(args, defineFlags(`-tS= --target-directory= --suffix= ${flags}`));
    const sources = [...options.operands];
    const target = flagValue(options, '-t --target-directory') ?? (sources.length > 1 ? sources.pop() : '.') ?? '.';
    const into = !hasFlag(options, '-T') && statOf(absolute(target, call.folder))?.isDirectory();
    const depth = hasFlag(options, '-r -R -a --recursive --archive') ? 'tree' : 'entry';
    for (const word of sources) {
      if (source) call.touch(source, word, depth);
      call.touch('write', into ? `${target}/${basename(word)}` : target);
    }
    return false;
  };
}

const removes = changes({ operands: ['remove'] });
const owns = changes({ flags: '--reference=list', operands: ['script', 'write'], scriptless: '--reference' });

/** Programs that are mostly unknown, apart from the flags that name their output. */
function outputs(flags: string): Program {
  const program = changes({ flags });
  return (args, call) => program(args, call) || unknownProgram(args, call);
}

export const CHANGING: Programs = {
  rm: removes,
  rmdir: removes,
  unlink: removes,
  cp: transfers('read'),
  mv: transfers('remove'),
  ln: transfers(undefined),
  install: transfers('read', '-mog='),
  tee: changes({ operands: ['write'] }),
  touch: changes({ flags: '-dt= -r=list --date= --reference=list', operands: ['write'] }),
  mkdir: changes({ flags: '-m= --mode=', operands: ['write'] }),
  mkfifo: changes({ flags: '-m= --mode=', operands: ['write'] }),
  truncate: changes({ flags: '-s= -r=list --size=', operands: ['write'] }),
  shred: changes({ flags: '-ns=', operands: ['write'] }),
  // A mode such as `-w` looks like a flag.
  chmod: (args, call) =>
    owns(
      args.map((word) => word.replace(/^-(?=[rwxXst]+$)/, 'a-')),
      call,
    ),
  chown: owns,
  chgrp: owns,
  dd(args, call) {
    for (const word of args) if (/^[io]f=/.test(word)) call.touch(word[0] === 'i' ? 'read' : 'write', word.slice(3));
    return false;
  },
  wget: outputs('-Oo=write -P=fill --output-document=write --directory-prefix=fill'),
  unzip: (args, call) => listsZip(args, call) || outputs('-d=fill')(args, call),
  tar(args, call) {
    if (listsTar(args, call)) return true;
    const words = args.map((word, index) => (index === 0 && !word.startsWith('-') ? `-${word}` : word));
    const options = parseOptions(words, defineFlags('-fC= --file= --directory= --exclude='));
    const packs = hasFlag(options, '-c -r -u --create');
    const inner = call.enter(flagValue(options, '-C --directory') ?? '.');
    call.touch(packs ? 'write' : 'read', flagValue(options, '-f --file')?.replace(/^-$/, '') ?? '');
    if (packs) for (const word of options.operands) inner.touch('read', word, 'tree');
    if (hasFlag(options, '-x --extract')) inner.touch('fill', '.');
    return false;
  },
  rsync: transfers('read', '-t -S -e= --exclude= --include='),
  scp: transfers('read', '-iPoFJ='),
  curl: (args, call) => args.join() === '--version' || outputs('-o=write --output=write -XHdFuAeT=')(args, call),
};
