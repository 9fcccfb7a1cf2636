// Git enters every submodule in the index, whether or not `.gitmodules` lists it.
import { listFolder } from '../disk.ts';
import { cachedReader } from './cached-reader.ts';

/** The file mode of a submodule, as the index stores it. */
const GITLINK = Buffer.from([0, 0, 0xe0, 0]);

const READERS = {
  sha1: cachedReader((index) => gitlinksIn(index, 20)),
  sha256: cachedReader((index) => gitlinksIn(index, 32)),
};

/** Their paths in the work tree. Throws on an index that cannot be searched. */
export function submodules(gitFolder: string, hash: keyof typeof READERS): string[] {
  if (listFolder(gitFolder)?.some(({ name }) => name.startsWith('sharedindex.'))) throw new Error('A split index');
  return READERS[hash](`${gitFolder}/index`) ?? [];
}

/** Searching for the mode is much faster than parsing each entry. A false match gives a path with no repository. */
function gitlinksIn(index: Buffer, hashLength: number): string[] {
  const paths: string[] = [];
  for (let mode = index.indexOf(GITLINK); mode >= 0; mode = index.indexOf(GITLINK, mode + 1)) {
    if (index.readUInt32BE(4) > 3) throw new Error('An index with compressed paths');
    // Entries are aligned, so a match at any other offset is not a file mode.
    if (mode % 8 !== 4) continue;
    // The mode is followed by owner, group, size, hash, flags (twice as long if extended) and the path.
    const flags = mode + 16 + hashLength;
    const start = flags + ((index[flags] ?? 0) & 0x40 ? 4 : 2);
    const path = index.toString('utf8', start, Math.max(start, index.indexOf(0, start)));
    if (path.includes('\uFFFD')) throw new Error('A path that is not UTF-8');
    paths.push(path);
  }
  return paths;
}
