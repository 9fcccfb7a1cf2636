// Lists a project for a checkpoint, without reading any file. It decides which folders are left out.

import { randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { basename, sep } from 'node:path';
import { AUTO_RUN_NAMES } from '../approval/auto-run.ts';
import { attempt } from '../approval/shell/disk.ts';
import { readNames } from '../system/folders.ts';
import { fsPath, isRawPath, pathFromBytes } from '../system/raw-paths.ts';
import { yieldIfDue } from '../system/time-slicer.ts';
import { MAX_WHOLE_BYTES } from '../tools/files/disk.ts';
import { type FileStats, statsAt } from './file-stats.ts';
import { hasRebuildableName, rebuildableAmong } from './rebuildable.ts';
import type { FileState } from './state.ts';

/** The most that is held of one project. Past it, the largest folders are left out. */
export const PROJECT_LIMITS = { bytes: 500 * 1024 ** 2, entries: 100_000 };
const ENTRIES_PER_YIELD = 128;

export interface Entry {
  path: string;
  stats: FileStats;
  /** Set on a folder whose content is not held. */
  skipped?: FileState & { kind: 'skipped' };
  /** It is in a folder that is too big to hold. */
  isInBigFolder?: boolean;
  children: Entry[];
  /** The share of the limits that it takes, with all that is held below it. */
  weight: number;
}

export interface WalkOptions {
  /** What no checkpoint may see, such as the gateway's home. */
  excluded: ReadonlySet<string>;
  /** Folders with a rebuildable name that are not rebuildable. The walk updates it, and is quicker if it was right. */
  opened: Set<string>;
  env: NodeJS.ProcessEnv;
  limits: typeof PROJECT_LIMITS;
}

async function namesIn(folder: string): Promise<string[] | undefined> {
  // With the dot, this fails if it may be listed but not entered. Then every file in it would seem to be gone.
  const names = await readNames(fsPath(`${folder}${sep}.`)).catch(() => undefined);
  if (!names?.some((name) => name.includes('\uFFFD') || isRawPath(name))) return names;
  return attempt(() => readdirSync(fsPath(folder), 'buffer').map(pathFromBytes));
}

/** The entry and all below it, parents first. */
function flatten(root: Entry): Entry[] {
  const all = [root];
  for (const entry of all) for (const child of entry.children) all.push(child);
  return all;
}

/** Without having seen all of it, nothing can be said about whether it changes. */
function leaveOut(folder: Entry, sawAll: boolean): void {
  const below = flatten(folder).slice(1);
  for (const entry of below) entry.isInBigFolder = true;
  const latest = below.reduce((time, { stats }) => Math.max(time, stats.ctimeMs), folder.stats.ctimeMs);
  const isKnown = sawAll && !below.some(({ skipped }) => skipped?.version?.startsWith('?'));
  folder.skipped = { kind: 'skipped', why: 'big', version: isKnown ? `${below.length}:${latest}` : `?${randomUUID()}` };
  folder.weight = 0;
}

/** Leaves out the heaviest folders below `folder` until it has lost `excess`, or else the folder itself. */
function trim(folder: Entry, excess: number): void {
  const target = folder.weight - excess;
  const inner = folder.children.filter(({ children }) => children.length > 0).sort((a, b) => b.weight - a.weight);
  if (inner.reduce((sum, { weight }) => sum + weight, 0) < excess) {
    leaveOut(folder, true);
    return;
  }
  for (const child of inner) {
    if (folder.weight <= target) return;
    const before = child.weight;
    // One folder that makes up most of its parent goes alone. Many small ones go together, as their parent.
    if (child.children.some(({ children, weight }) => children.length > 0 && weight > before / 2))
      trim(child, folder.weight - target);
    else leaveOut(child, true);
    folder.weight -= before - child.weight;
  }
}

async function walkOnce(project: string, options: WalkOptions, candidates: string[]): Promise<Entry | undefined> {
  const { excluded, opened, limits } = options;
  let seen = 0;

  const entryAt = (path: string): Entry | undefined => {
    const stats = excluded.has(path) ? undefined : statsAt(path);
    const bytes = stats?.isFile() && stats.size <= MAX_WHOLE_BYTES ? stats.size : 0;
    return stats && { path, stats, children: [], weight: 1 / limits.entries + bytes / limits.bytes };
  };

  /** Returns how many entries it holds. It gives up on a folder that alone has too many. */
  const fill = async (folder: Entry, maxEntries: number): Promise<number> => {
    const names = await namesIn(folder.path);
    let count = 0;
    for (const name of names ?? AUTO_RUN_NAMES) {
      if (++seen % ENTRIES_PER_YIELD === 0) await yieldIfDue();
      const entry = entryAt(folder.path + sep + name);
      if (!entry) continue;
      folder.children.push(entry);
      count += 1 + (entry.stats.isDirectory() && isEntered(entry) ? await fill(entry, limits.entries) : 0);
      folder.weight += entry.weight;
      if (count > maxEntries) {
        leaveOut(folder, false);
        return 0;
      }
    }
    // One that cannot be listed is treated like one that is too big. A file in it may still open by its name.
    if (!names) leaveOut(folder, true);
    return count;
  };

  const isEntered = (folder: Entry): boolean => {
    const name = basename(folder.path);
    if (name === '.git') folder.skipped = { kind: 'skipped', why: 'git' };
    else if (hasRebuildableName(name)) {
      candidates.push(folder.path);
      if (!opened.has(folder.path)) folder.skipped = { kind: 'skipped', why: 'rebuildable' };
    }
    return !folder.skipped;
  };

  const root = entryAt(project);
  if (root?.stats.isDirectory()) await fill(root, 3 * limits.entries);
  return root;
}

/** Parents first, starting with the project itself. It follows no link. */
export async function walk(project: string, options: WalkOptions): Promise<Entry[]> {
  const { opened, env } = options;
  const asked = new Set<string>();
  for (;;) {
    // Git is asked about all the folders at once, after a walk that guessed its answers.
    const candidates: string[] = [];
    const root = await walkOnce(project, options, candidates);
    const fresh = candidates.filter((path) => !asked.has(path));
    const rebuildable = await rebuildableAmong(fresh, env);
    const wrong = fresh.filter((path) => rebuildable.has(path) === opened.has(path));
    for (const path of fresh) asked.add(path);
    for (const path of wrong) if (!opened.delete(path)) opened.add(path);
    if (wrong.length > 0) continue;
    if (root && root.weight > 1) trim(root, root.weight - 1);
    return root ? flatten(root) : [];
  }
}
