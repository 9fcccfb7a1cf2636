// For walks. A large folder is listed off the event loop, and the many small ones at once, which is far quicker.
import { type Dirent, type PathLike, readdirSync, statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';

/** The size of the folder itself. On ext4 and APFS, that is a few thousand names. */
const LARGE_BYTES = 128 * 1024;

const isLarge = (folder: PathLike): boolean => statSync(folder).size >= LARGE_BYTES;

export async function readNames(folder: PathLike): Promise<string[]> {
  return (isLarge(folder) ? readdir : readdirSync)(folder);
}

export async function readFolder(folder: PathLike): Promise<Dirent[]> {
  return (isLarge(folder) ? readdir : readdirSync)(folder, { withFileTypes: true });
}
