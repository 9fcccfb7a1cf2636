// Whose memories are they, and who may hear them? Tools, recall and /memory all ask here.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { CallContext } from '../contract.ts';

/** The scope of personal memories. Every other scope is a project's folder. */
export const PERSONAL = '';

export const NONE_FOR_GUESTS = 'A guest has spoken in this session, so it has no memory.';

export type Place = Pick<CallContext, 'audience' | 'cwd'>;

/** The nearest folder with `.git`, which is a file in a worktree, or else the working folder. */
export function projectOf(cwd: string): string {
  for (let folder = cwd; ; folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return folder;
    if (folder === dirname(folder)) return cwd;
  }
}

export function scopesAt({ audience, cwd }: Place): string[] {
  if (audience === 'guest') return [];
  return audience === 'private' ? [PERSONAL, projectOf(cwd)] : [projectOf(cwd)];
}
