import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The nearest folder with `.git`, which is a file in a worktree, or else the working folder. */
export function projectOf(cwd: string): string {
  for (let folder = cwd; ; folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return folder;
    if (folder === dirname(folder)) return cwd;
  }
}
