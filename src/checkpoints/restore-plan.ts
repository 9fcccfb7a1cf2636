// Decides, for each path of an undo, what should be there afterwards. It changes nothing in the project.

import { dirname } from 'node:path';
import { attempt } from '../approval/shell/disk.ts';
import { yieldIfDue } from '../system/time-slicer.ts';
import { isStillReal } from '../tools/files/disk.ts';
import { capture } from './capture.ts';
import type { RecordedChange } from './change-log.ts';
import type { Contents } from './contents.ts';
import { statsAt } from './file-stats.ts';
import { writableMode } from './put.ts';
import { type Change, type FileState, isFileChange, isSameState, isTooBig } from './state.ts';

export interface Step {
  path: string;
  current: FileState | undefined;
  target: FileState | undefined;
  /** False if someone else's change stands in the way of one of the task's. */
  isWhole: boolean;
  isFile: boolean;
}

export interface RestorePlan {
  /** Parents first. A step's `target` can be there already. */
  steps: Step[];
  notHeld: string[];
  /** Rebuildable folders that are gone. */
  toRebuild: string[];
}

/** Behind a link there is nothing of the task's. The link itself may be about to give way to a folder. */
export function currentAt(path: string, contents: Contents): FileState | undefined {
  return attempt(() => isStillReal(dirname(path))) ? capture(path, contents) : undefined;
}

/** Whether it is a state between the two of a change, in which a kill can leave the path. */
function isHalfWay(state: FileState | undefined, { before, after }: Change): boolean {
  // Replacing a file by a folder, or the reverse, takes two steps.
  if (!state) return !!before && !!after && (before.kind === 'folder') !== (after.kind === 'folder');
  return [before, after].some(
    (side) => side?.kind === 'folder' && !!side.mode && isSameState(state, { ...side, mode: writableMode(side.mode) }),
  );
}

/** Goes back through one path's changes, latest first. It takes back each that is still as it was left. */
function stepFor(path: string, changes: RecordedChange[], current: FileState | undefined): Step {
  let [target, isWhole] = [current, true];
  // After a kill, the path can be in any of the earlier states already.
  const isAsLeft = isSameState(changes[0]?.after, current);
  const reached = isAsLeft ? -1 : changes.findLastIndex(({ before }) => isSameState(before, current));
  for (const change of changes.slice(reached + 1)) {
    if (isSameState(target, change.after) || isHalfWay(target, change)) target = change.before;
    else isWhole = false;
  }
  return { path, current, target, isWhole, isFile: changes.some(isFileChange) };
}

/** `changes` are given latest first. What is at their paths now is stored, if it can be held. */
export async function planRestore(changes: RecordedChange[], contents: Contents): Promise<RestorePlan> {
  const plan: RestorePlan = { steps: [], notHeld: [], toRebuild: [] };
  const byPath = new Map<string, RecordedChange[]>();
  const earlierVersions = new Set<string>();
  for (const change of changes) {
    byPath.set(change.path, [...(byPath.get(change.path) ?? []), change]);
    if (change.before?.kind === 'file') earlierVersions.add(change.before.version);
  }

  const wanted: Step[] = [];
  for (const [path, own] of byPath) {
    const skipped = own.flatMap(({ before, after }) => [before, after]).filter((state) => state?.kind === 'skipped');
    if (skipped.length === 0) wanted.push(stepFor(path, own, currentAt(path, contents)));
    else if (skipped.some(({ why }) => why !== 'rebuildable')) plan.notHeld.push(path);
    else if (own.at(-1)?.before && !statsAt(path)) plan.toRebuild.push(path);
    await yieldIfDue();
  }

  /** A file that is not held may be the only copy: it was moved here, or a command with full access made it. */
  const mayBeOnlyCopy = ({ path, current }: Step): boolean =>
    current?.kind === 'file' &&
    isTooBig(current) &&
    (earlierVersions.has(current.version) ||
      !byPath.get(path)?.every(({ source }) => source === 'tool' || source === 'sandbox'));
  // Only now, because the content that one path needs may have just been stored from the path that it was moved to.
  for (const step of wanted) {
    const { path, current, target } = step;
    const isPossible = (): boolean =>
      !mayBeOnlyCopy(step) && (target?.kind !== 'file' || !!contents.get(target.version));
    if (isSameState(current, target) || isPossible()) plan.steps.push(step);
    else plan.notHeld.push(path);
    await yieldIfDue();
  }
  plan.steps.sort((a, b) => a.path.length - b.path.length);
  return plan;
}
