// Looking into an archive is read-only. Packing and unpacking are described for the sake of the paths they touch.
import { absolute, statOf } from '../disk.ts';
import { defineFlags, flagValue, hasFlag, parseOptions } from './options.ts';
import { type Call, touchExisting } from './program.ts';

/**
 * The name is taken as it stands. For a missing file these programs try other endings, unzip expands a pattern of its
 * own, and tar takes `host:file` for a file on another machine.
 */
function readsArchive(word: string | undefined, call: Call): boolean {
  if (word === undefined || /^-|[:*?[\\]/.test(word)) return false;
  return call.touch('read', word) && statOf(absolute(word, call.folder))?.isFile() === true;
}

function listsTar([flags = '', file, more]: string[], call: Call): boolean {
  const lists = /^-?[zjJv]*t[zjJv]*f$/.test(flags) && more === undefined;
  return lists && !call.place.env.TAR_OPTIONS && readsArchive(file, call);
}

function listsZip([flag, file, more]: string[], call: Call): boolean {
  const { UNZIP, UNZIPOPT } = call.place.env;
  return flag === '-l' && more === undefined && !UNZIP && !UNZIPOPT && readsArchive(file, call);
}

export function zcat(files: string[], call: Call): boolean {
  return !files.map((file) => readsArchive(file, call)).includes(false) && files.length > 0 && !call.place.env.GZIP;
}

/** Files arrive in `folder`. The line may name some of them. */
export function putInto(folder: string, names: string[], call: Call): void {
  const inner = call.enter(folder);
  inner.touch('fill', '.');
  for (const name of names) inner.touch('fill', name);
}

export function tar(args: string[], call: Call): boolean {
  if (listsTar(args, call)) return true;
  const words = args.map((word, index) => (index === 0 && !word.startsWith('-') ? `-${word}` : word));
  const options = parseOptions(words, defineFlags('-fC= --file= --directory= --exclude='));
  const packs = hasFlag(options, '-c -r -u --create');
  const folder = flagValue(options, '-C --directory') ?? '.';
  call.touch(packs ? 'write' : 'read', flagValue(options, '-f --file')?.replace(/^-$/, '') ?? '');
  if (packs) for (const word of options.operands) call.enter(folder).touch('read', word, 'tree');
  if (hasFlag(options, '-x --extract')) putInto(folder, options.operands, call);
  return false;
}

export function unzip(args: string[], call: Call): boolean {
  if (listsZip(args, call)) return true;
  const options = parseOptions(args, defineFlags('-dOP= -x='));
  const [archive, ...members] = options.operands;
  if (archive === undefined) return false;
  touchExisting(archive, call);
  if (!hasFlag(options, '-c -l -p -t -v -z -Z')) putInto(flagValue(options, '-d') ?? '.', members, call);
  return false;
}
