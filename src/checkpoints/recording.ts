// A recording lasts from just before a call until it, or the process that it left running, has ended. Pure.
import type { Address } from '../channels/contract.ts';
import type { Lasting, Source, Task } from './change-log.ts';
import type { FileState } from './state.ts';

/** A call that may change something. */
export interface Subject extends Task {
  callId: number;
  address: Address;
  /** The session's own folder. */
  folder: string;
  /** The command line, or the tool's name. */
  by: string;
  /** The files that it says it will write. */
  paths: string[];
  /** The projects in which it may change anything. */
  projects: string[];
  sandboxed: boolean;
  lasting: Lasting['kind'][];
}

/** Stored as JSON, so that the changes of a call that a kill cut off are found at the next start. */
export interface Recording extends Subject {
  /** What was at each of `paths`, and at the folders that they lacked. */
  before: [path: string, state?: FileState | null][];
  /** The files that run by themselves and were there at the start. In the sandbox they are read-only. */
  guarded: string[];
  /** The call has returned, and its process runs on. */
  isBackground?: boolean;
  begunAt: number;
  /** Set after a kill: the call cannot have changed anything later than this. */
  endedBy?: number;
}

/** Of the recordings that are open on a project, those that a change found now belongs to. */
export function ownersAmong<Open extends Recording>(open: Open[]): Open[] {
  const foreground = open.filter(({ isBackground }) => !isBackground);
  return foreground.length > 0 ? foreground : open;
}

export function isAfterEnd({ endedBy }: Recording, changedAt: () => number): boolean {
  return endedBy !== undefined && changedAt() > endedBy;
}

/** A file keeps its time when its folder is moved. After a kill, nothing tells who moved it. */
function isUndated({ begunAt, endedBy }: Recording, changedAt: () => number): boolean {
  return endedBy !== undefined && changedAt() < begunAt;
}

/** How sure it is that a change is the work of `owners`. A person may work for hours beside a background process. */
export function sourceOf(owners: Recording[], changedAt: () => number): Source {
  const isShared = new Set(owners.map(({ turnId }) => turnId)).size > 1;
  const isInDoubt = (each: Recording): boolean =>
    each.isBackground || isAfterEnd(each, changedAt) || isUndated(each, changedAt);
  if (isShared || owners.some(isInDoubt)) return 'unsure';
  return owners.every(({ sandboxed }) => sandboxed) ? 'sandbox' : 'command';
}
