// Puts paths back to recorded states. Each step is safe to repeat, so after a kill it is simply run again.

import { dirname } from 'node:path';
import { attempt } from '../approval/shell/disk.ts';
import { messageOf } from '../i18n/problem.ts';
import { errorCode } from '../system/paths.ts';
import { yieldIfDue } from '../system/time-slicer.ts';
import { isStillReal } from '../tools/files/disk.ts';
import { flushFolder } from '../tools/files/staging.ts';
import type { RecordedChange } from './change-log.ts';
import type { Contents } from './contents.ts';
import { statsAt } from './file-stats.ts';
import { put, removeEntry, removeTempIn, setFolderMode, writableMode } from './put.ts';
import { currentAt, planRestore, type Step } from './restore-plan.ts';
import { type FileState, isSameState } from './state.ts';

/** Files, by what became of them. */
export interface Restored {
  written: string[];
  removed: string[];
  /** Someone else has changed them since, so they were left. */
  changedSince: string[];
  /** Their content is not held, so they were left. */
  notHeld: string[];
  /** Rebuildable folders that are gone, and that no checkpoint brings back. */
  toRebuild: string[];
  failed: { path: string; error: string }[];
}

function isInTheWay({ current, target }: Step): boolean {
  return !!current && (!target || (current.kind === 'folder') !== (target.kind === 'folder'));
}

/** False if a file or a link has taken the place of this folder, or of one above it. */
function canHoldFiles(folder: string): boolean {
  const stats = statsAt(folder);
  return stats ? stats.isDirectory() && isStillReal(folder) : canHoldFiles(dirname(folder));
}

function folderModeOf(state: FileState | undefined): number | undefined {
  return state?.kind === 'folder' ? state.mode : undefined;
}

/** Takes back `changes`, which are given latest first. What it replaces is stored first, if it can be held. */
export async function restore(changes: RecordedChange[], contents: Contents): Promise<Restored> {
  const { steps, notHeld, toRebuild } = await planRestore(changes, contents);
  await contents.durable();

  const failures = new Map<string, string>();
  const blocked = new Set<string>();
  const forEach = async (some: Step[], work: (step: Step) => void): Promise<void> => {
    for (const step of some) {
      try {
        if (!failures.has(step.path) && !blocked.has(step.path)) work(step);
      } catch (error) {
        failures.set(step.path, errorCode(error) ?? messageOf(error));
      }
      await yieldIfDue();
    }
  };
  const due = steps.filter(({ current, target }) => !isSameState(current, target));

  for (const folder of new Set(steps.map(({ path }) => dirname(path)))) {
    attempt(() => removeTempIn(folder));
    await yieldIfDue();
  }
  await forEach(due, ({ path, current }) => {
    const mode = folderModeOf(current);
    if (mode !== undefined && mode !== writableMode(mode)) setFolderMode(path, writableMode(mode));
  });
  // A big undo takes a while, and a person may save a file meanwhile. So each path is read again just before it changes.
  await forEach(due.filter(isInTheWay).reverse(), ({ path, current }) => {
    const now = currentAt(path, contents);
    // A folder that still holds something, such as a cache or someone else's file, stays.
    if (now?.kind === 'folder') attempt(() => removeEntry(path));
    else if (isSameState(now, current)) removeEntry(path);
    else if (now) blocked.add(path);
  });
  // Not only those that are due: where case is ignored, removing `A` has also removed `a`, which seemed to be back.
  await forEach(steps, (step) => {
    const { path, current, target, isWhole } = step;
    if (!target || (isSameState(current, target) && (!isWhole || statsAt(path)))) return;
    const now = currentAt(path, contents);
    if (now?.kind === 'folder' && target.kind === 'folder') return;
    const isFree = now ? !isInTheWay(step) && isSameState(now, current) : canHoldFiles(dirname(path));
    if (isFree) put(path, target, contents);
    // What is in the way may be something that this undo failed to remove.
    else if (failures.size > 0) failures.set(path, 'EEXIST');
    else blocked.add(path);
  });
  await forEach(due.toReversed(), ({ path, current, target }) => {
    const mode = folderModeOf(target ?? current);
    if (mode !== undefined && folderModeOf(currentAt(path, contents)) !== undefined) setFolderMode(path, mode);
  });
  for (const folder of new Set(due.map(({ path }) => dirname(path)))) {
    flushFolder(folder);
    await yieldIfDue();
  }

  const failed = [...failures].map(([path, error]) => ({ path, error }));
  const result: Restored = { written: [], removed: [], changedSince: [], notHeld, toRebuild, failed };
  for (const { path, target, isWhole, isFile } of steps) {
    if (!isFile || failures.has(path)) continue;
    if (!isWhole || blocked.has(path)) result.changedSince.push(path);
    else (target && target.kind !== 'folder' ? result.written : result.removed).push(path);
  }
  return result;
}
