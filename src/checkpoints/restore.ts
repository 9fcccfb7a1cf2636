// Puts paths back to recorded states. Each step is safe to repeat, so after a kill it is simply run again.
import {
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  fsyncSync,
  mkdirSync,
  openSync,
  rmdirSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { attempt } from '../approval/shell/disk.ts';
import { messageOf } from '../i18n/problem.ts';
import { inItsFolder } from '../system/link-race.ts';
import { errorCode } from '../system/paths.ts';
import { fsPath } from '../system/raw-paths.ts';
import { timeSlicer } from '../system/time-slicer.ts';
import { isStillReal } from '../tools/files/disk.ts';
import { flushFolder, rename } from '../tools/files/staging.ts';
import { capture, statsAt } from './capture.ts';
import type { RecordedChange } from './change-log.ts';
import type { Contents } from './contents.ts';
import { type FileState, isFileChange, isSameState, isTooBig } from './state.ts';

/** Always the same, so that a run after a kill finds what the last one left. */
const TEMP_NAME = '.nodgate-undo.tmp';

/** Files, by what became of them. */
export interface Restored {
  written: string[];
  removed: string[];
  /** Someone else has changed them since, so they were left. */
  changedSince: string[];
  /** Their content is not held, so they were left. */
  notHeld: string[];
  failed: { path: string; error: string }[];
}

interface Step {
  path: string;
  current: FileState | undefined;
  target: FileState | undefined;
}

/** Goes back through one path's changes, latest first. It takes back each that is still as it was left. */
function stepFor(
  changes: RecordedChange[],
  current: FileState | undefined,
): { target: Step['target']; isWhole: boolean } {
  let [target, isWhole] = [current, true];
  // After a kill, the path can be in any of the earlier states already.
  const reached = changes.findLastIndex(({ before }) => isSameState(before, current));
  for (const { before, after } of changes.slice(reached + 1)) {
    // Replacing a file by a folder, or the reverse, takes two steps, and a kill can come between them.
    const isHalfWay = !target && before && after && (before.kind === 'folder') !== (after.kind === 'folder');
    if (isSameState(target, after) || isHalfWay) target = before;
    else isWhole = false;
  }
  return { target, isWhole };
}

function removeEntry(path: string, isFolder: boolean): void {
  inItsFolder(path, (name) => (isFolder ? rmdirSync(name) : unlinkSync(name)));
}

function makeFolders(path: string): void {
  if (statsAt(path)) return;
  makeFolders(dirname(path));
  inItsFolder(path, (name) => mkdirSync(name));
}

function writeTemp(temp: string, path: string, content: Buffer, mode: number | undefined): void {
  const replaced = statsAt(path);
  const fd = inItsFolder(temp, (name) => openSync(name, 'wx', (mode ?? replaced?.mode ?? 0o666) & 0o777));
  try {
    writeFileSync(fd, content);
    // Only root may give a file away, and some disks have neither owners nor modes.
    const owner = replaced ?? statsAt(dirname(path));
    if (owner) attempt(() => fchownSync(fd, owner.uid, owner.gid));
    const wanted = mode ?? replaced?.mode;
    if (wanted !== undefined) attempt(() => fchmodSync(fd, wanted & 0o7777));
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

function setFolderMode(path: string, mode: number): void {
  const fd = inItsFolder(path, (name) => openSync(name, constants.O_DIRECTORY | constants.O_NOFOLLOW));
  attempt(() => fchmodSync(fd, mode));
  closeSync(fd);
}

/** Replaces what is at the path in one step. */
export function put(path: string, state: FileState, contents: Contents): void {
  if (!isStillReal(dirname(path))) throw new Error('its folder is now a link');
  makeFolders(state.kind === 'folder' ? path : dirname(path));
  if (state.kind === 'folder' || state.kind === 'skipped') return;
  const temp = join(dirname(path), TEMP_NAME);
  if (statsAt(temp)) removeEntry(temp, false);
  try {
    const content = state.kind === 'file' ? contents.get(state.version) : undefined;
    if (state.kind === 'link') inItsFolder(temp, (name) => symlinkSync(fsPath(state.target), name));
    else if (content) writeTemp(temp, path, content, state.mode);
    rename(temp, path);
  } finally {
    if (statsAt(temp)) removeEntry(temp, false);
  }
}

/** What a command with full access made may have been moved in from elsewhere, and be the only copy. */
function isPossible({ current, target }: Step, changes: RecordedChange[], contents: Contents): boolean {
  if (target?.kind === 'file' && !contents.has(target.version)) return false;
  const wasMadeByTask = changes.every(({ source }) => source === 'tool' || source === 'sandbox');
  return !isTooBig(current) || wasMadeByTask;
}

async function planSteps(changes: RecordedChange[], contents: Contents, result: Restored): Promise<Step[]> {
  const yieldIfDue = timeSlicer();
  const byPath = new Map<string, RecordedChange[]>();
  for (const change of changes) byPath.set(change.path, [...(byPath.get(change.path) ?? []), change]);
  const steps: Step[] = [];
  for (const [path, own] of byPath) {
    await yieldIfDue();
    const skipped = own.flatMap(({ before, after }) => [before, after]).filter((state) => state?.kind === 'skipped');
    if (skipped.some(({ why }) => why !== 'rebuildable')) result.notHeld.push(path);
    if (skipped.length > 0) continue;
    // Behind a link there is nothing of the task's. The link itself may be about to give way to a folder.
    const current = attempt(() => isStillReal(dirname(path))) ? capture(path, contents) : undefined;
    const { target, isWhole } = stepFor(own, current);
    const isFile = own.some(isFileChange);
    if (!isWhole && isFile) result.changedSince.push(path);
    if (!isSameState(current, target) && !isPossible({ path, current, target }, own, contents))
      result.notHeld.push(path);
    else {
      steps.push({ path, current, target });
      if (isWhole && isFile) (target && target.kind !== 'folder' ? result.written : result.removed).push(path);
    }
  }
  return steps.filter(({ current, target }) => !isSameState(current, target));
}

/** Takes back `changes`, which are given latest first. What it replaces is stored first, if it can be held. */
export async function restore(changes: RecordedChange[], contents: Contents): Promise<Restored> {
  const result: Restored = { written: [], removed: [], changedSince: [], notHeld: [], failed: [] };
  const steps = (await planSteps(changes, contents, result)).sort((a, b) => a.path.length - b.path.length);
  await contents.durable();

  const yieldIfDue = timeSlicer();
  const take = async (path: string, work: () => void): Promise<void> => {
    try {
      work();
    } catch (error) {
      result.failed.push({ path, error: errorCode(error) ?? messageOf(error) });
    }
    await yieldIfDue();
  };
  const isInTheWay = ({ current, target }: Step): boolean =>
    !!current && (!target || (current.kind === 'folder') !== (target.kind === 'folder'));
  for (const step of steps.filter(isInTheWay).reverse()) {
    const remove = (): void => removeEntry(step.path, step.current?.kind === 'folder');
    // A folder that still holds something, such as a cache or someone else's file, stays.
    await take(step.path, step.current?.kind === 'folder' ? () => attempt(remove) : remove);
  }
  for (const step of steps) {
    const { path, target } = step;
    if (target) await take(path, () => put(path, target, contents));
  }
  for (const step of steps.toReversed()) {
    const mode = step.target?.kind === 'folder' ? step.target.mode : undefined;
    if (mode !== undefined) await take(step.path, () => setFolderMode(step.path, mode));
  }
  for (const folder of new Set(steps.map(({ path }) => dirname(path)))) await take(folder, () => flushFolder(folder));

  const failed = new Set(result.failed.map(({ path }) => path));
  const succeeded = (paths: string[]): string[] => paths.filter((path) => !failed.has(path));
  return { ...result, written: succeeded(result.written), removed: succeeded(result.removed) };
}
