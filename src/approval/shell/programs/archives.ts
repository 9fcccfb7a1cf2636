// Listing an archive is read-only. Packing and unpacking are described only to record the paths that they touch.
import { absolute, statOf } from '../disk.ts';
import { defineFlags, flagValue, hasFlag, parseOptions } from './options.ts';
import { type ProgramCall, recordIfExists } from './program.ts';

/**
 * True only for an existing file with a literal name. For a missing file these programs try other extensions, unzip
 * expands patterns itself, and tar reads `host:file` from another machine.
 */
function readsArchive(word: string | undefined, call: ProgramCall): boolean {
  if (word === undefined || /^-|[:*?[\\]/.test(word)) return false;
  return call.recordPath('read', word) && statOf(absolute(word, call.folder))?.isFile() === true;
}

function listsTar([flags = '', file, more]: string[], call: ProgramCall): boolean {
  const lists = /^-?[zjJv]*t[zjJv]*f$/.test(flags) && more === undefined;
  return lists && !call.shell.env.TAR_OPTIONS && readsArchive(file, call);
}

function listsZip([flag, file, more]: string[], call: ProgramCall): boolean {
  const { UNZIP, UNZIPOPT } = call.shell.env;
  return flag === '-l' && more === undefined && !UNZIP && !UNZIPOPT && readsArchive(file, call);
}

export function zcat(files: string[], call: ProgramCall): boolean {
  return !files.map((file) => readsArchive(file, call)).includes(false) && files.length > 0 && !call.shell.env.GZIP;
}

/** Records that files are written into `folder`. `names` are those that the line names. */
export function putInto(folder: string, names: string[], call: ProgramCall): void {
  const inner = call.enter(folder);
  inner.recordPath('fill', '.');
  for (const name of names) inner.recordPath('fill', name);
}

export function tar(args: string[], call: ProgramCall): boolean {
  if (listsTar(args, call)) return true;
  const words = args.map((word, index) => (index === 0 && !word.startsWith('-') ? `-${word}` : word));
  const options = parseOptions(words, defineFlags('-fC= --file= --directory= --exclude='));
  const packs = hasFlag(options, '-c -r -u --create');
  const folder = flagValue(options, '-C --directory') ?? '.';
  call.recordPath(packs ? 'write' : 'read', flagValue(options, '-f --file')?.replace(/^-$/, '') ?? '');
  if (packs) for (const word of options.operands) call.enter(folder).recordPath('read', word, 'tree');
  if (hasFlag(options, '-x --extract')) putInto(folder, options.operands, call);
  return false;
}

export function unzip(args: string[], call: ProgramCall): boolean {
  if (listsZip(args, call)) return true;
  const options = parseOptions(args, defineFlags('-dOP= -x='));
  const [archive, ...members] = options.operands;
  if (archive === undefined) return false;
  recordIfExists(archive, call);
  if (!hasFlag(options, '-c -l -p -t -v -z -Z')) putInto(flagValue(options, '-d') ?? '.', members, call);
  return false;
}
