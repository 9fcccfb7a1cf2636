import { type Dirent, type PathLike, readdirSync, statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';

/** The size of the folder itself, which is that of about 5,000 names. */
const LARGE_BYTES = 128 * 1024;

/** For a walk. A large folder is listed off the event loop, and the many small ones at once, which is far quicker. */
export async function readFolder(path: PathLike): Promise<Dirent[]> {
  return (statSync(path).size < LARGE_BYTES ? readdirSync : readdir)(path, { withFileTypes: true });
}
