// Looking into an archive without unpacking it.
import { absolute, statOf } from '../disk.ts';
import type { Call } from './program.ts';

/**
 * The name is taken as it stands. For a missing file these programs try other endings, unzip expands a pattern of its
 * own, and tar takes `host:file` for a file on another machine.
 */
function readsArchive(word: string | undefined, call: Call): boolean {
  if (word === undefined || /^-|[:*?[\\]/.test(word)) return false;
  return call.touch('read', word) && statOf(absolute(word, call.folder))?.isFile() === true;
}

export function listsTar([flags = '', file, more]: string[], call: Call): boolean {
  const lists = /^-?[zjJv]*t[zjJv]*f$/.test(flags) && more === undefined;
  return lists && !call.place.env.TAR_OPTIONS && readsArchive(file, call);
}

export function listsZip([flag, file, more]: string[], call: Call): boolean {
  const { UNZIP, UNZIPOPT } = call.place.env;
  return flag === '-l' && more === undefined && !UNZIP && !UNZIPOPT && readsArchive(file, call);
}

export function zcat(files: string[], call: Call): boolean {
  return !files.map((file) => readsArchive(file, call)).includes(false) && files.length > 0 && !call.place.env.GZIP;
}
