// Finds what has changed in one project, and gives it to the recordings that are open there. One look at a time.

import { dirname } from 'node:path';
import type { AutoRunFiles } from '../approval/auto-run.ts';
import type { Gate } from '../approval/gate.ts';
import { attempt } from '../approval/shell/disk.ts';
import type { Database } from '../store/database.ts';
import { isWithin } from '../system/paths.ts';
import { codeOfFolder } from '../system/project.ts';
import { yieldIfDue } from '../system/time-slicer.ts';
import { capture } from './capture.ts';
import type { ChangeLog, Source, Task } from './change-log.ts';
import type { Contents } from './contents.ts';
import { statsAt } from './file-stats.ts';
import { type MovedFile, moveAside } from './move-aside.ts';
import { put } from './put.ts';
import { isAfterEnd, ownersAmong, type Recording, sourceOf } from './recording.ts';
import { Snapshot, type Survey } from './snapshot.ts';
import { type Change, isSameState } from './state.ts';
import { contentOf, countLines } from './texts.ts';
import { type Entry, PROJECT_LIMITS } from './walk.ts';

const ROWS_PER_COMMIT = 1000;
/** What a file tool or an undo writes before it renames. */
const OWN_TEMP_FILE = /[/\\]\.nodgate-\w+\.tmp(\.old)?$/;

export interface RecorderParts {
  db: Database;
  contents: Contents;
  log: ChangeLog;
  gate: Pick<Gate, 'projects' | 'privatePaths'>;
  env(): NodeJS.ProcessEnv;
  limits?: typeof PROJECT_LIMITS;
  /** Whether a file tool or an undo is at work on the path, and records the change itself. */
  isClaimed(path: string): boolean;
  onMovedAside(by: Recording, files: MovedFile[]): void;
}

/** Prepares a change for the task's log. Call the result in a transaction, once the contents are durable. */
export async function prepareEntry(
  { log, contents }: Pick<RecorderParts, 'log' | 'contents'>,
  task: Task,
  change: Change,
  source: Source,
): Promise<() => void> {
  const earlier = log.continuedBy(task.turnId, change, source);
  const before = earlier ? earlier.before : change.before;
  const lines = await countLines([before, change.after], contents);
  const merged = { ...change, ...lines, before, source: earlier?.source === 'command' ? earlier.source : source };
  return () => log.add(task, merged, earlier?.id);
}

/** For something that is gone, it is the time of the nearest folder that is left. */
export function changeTimeOf(path: string): number {
  return statsAt(path)?.ctimeMs ?? changeTimeOf(dirname(path));
}

export class ProjectRecorder {
  readonly open = new Set<Recording>();
  #snapshot: Snapshot | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly parts: RecorderParts,
    readonly project: string,
  ) {}

  /** Resolves when the work that is queued now has ended. */
  idle(): Promise<unknown> {
    return this.#queue;
  }

  /** Brings the snapshot up to date. `then` runs before any later look, so it is where a recording opens or closes. */
  look(then: (survey: Survey) => void = () => {}): Promise<void> {
    return this.#queued(async (snapshot) => then(await this.#look(snapshot)));
  }

  /** A look that stores nothing, unless it finds something to move aside. A job's log is not copied again and again. */
  checkAutoRunFiles(): Promise<void> {
    return this.#queued(async (snapshot) => {
      const autoRun = this.parts.gate.projects.guardedFiles(this.project);
      const isSuspect = ({ path }: Entry): boolean =>
        autoRun.around(path) !== undefined &&
        this.#planterOf(path) !== undefined &&
        !isSameState(snapshot.stateOf(path), capture(path, this.parts.contents));
      if ((await this.#list(snapshot)).some(isSuspect)) await this.#look(snapshot);
    });
  }

  /** Takes these paths into the snapshot as they are now, so that no recording is given their change. */
  accept(paths: string[]): Promise<void> {
    const { db, contents } = this.parts;
    return this.#queued(async (snapshot) => {
      const updates: Survey['updates'] = [];
      for (const path of paths.filter((each) => isWithin(each, this.project) && snapshot.covers(each))) {
        const state = capture(path, contents);
        updates.push([path, state && { state, stamp: undefined }]);
        await yieldIfDue();
      }
      await contents.durable();
      db.transaction(() => snapshot.save(updates));
    });
  }

  #queued(work: (snapshot: Snapshot) => Promise<void>): Promise<void> {
    const done = this.#queue.then(async () => {
      this.#snapshot ??= await Snapshot.load(this.parts.db, this.parts.contents, this.project);
      await work(this.#snapshot);
    });
    this.#queue = done.catch(() => {});
    return done;
  }

  #list(snapshot: Snapshot): Promise<Entry[]> {
    const { gate, env, limits = PROJECT_LIMITS } = this.parts;
    const { gateway, credentials } = gate.privatePaths();
    // The gateway itself writes in a session's folder while a command runs.
    const scratch = codeOfFolder(this.project) ? [`${this.project}/tmp`] : gate.projects.sessionsFolders();
    return snapshot.list({
      excluded: new Set([...gateway, ...credentials, ...scratch]),
      env: env(),
      limits,
    });
  }

  async #look(snapshot: Snapshot): Promise<Survey> {
    const autoRun = this.parts.gate.projects.guardedFiles(this.project);
    let survey = await snapshot.survey(await this.#list(snapshot), autoRun);
    if (this.#moveAside(survey, autoRun)) survey = await snapshot.survey(await this.#list(snapshot), autoRun);
    await this.#store(snapshot, survey);
    return survey;
  }

  /** The sandboxed recording that could have written this file, which runs by itself. */
  #planterOf(path: string): Recording | undefined {
    if (this.parts.isClaimed(path)) return undefined;
    // A background process counts even beside an approved command, which it could otherwise use as cover.
    return [...this.open]
      .reverse()
      .find(
        (each) =>
          each.sandboxed &&
          !each.guarded.some((guarded) => isWithin(path, guarded)) &&
          !isAfterEnd(each, () => changeTimeOf(path)),
      );
  }

  /** Returns whether it moved anything. What such a file replaced is put back. */
  #moveAside({ changes }: Survey, { around }: AutoRunFiles): boolean {
    const moved = new Map<Recording, MovedFile[]>();
    const gone: string[] = [];
    for (const { path, before, after } of this.open.size > 0 ? changes : []) {
      const isNew = after && !(before?.kind === 'folder' && after.kind === 'folder');
      const planter = isNew && around(path) && !gone.some((each) => isWithin(path, each)) && this.#planterOf(path);
      if (!planter) continue;
      const file = moveAside(path, planter.folder);
      if (file.to && before) attempt(() => put(path, before, this.parts.contents));
      gone.push(path);
      moved.set(planter, [...(moved.get(planter) ?? []), file]);
    }
    for (const [planter, files] of moved) this.parts.onMovedAside(planter, files);
    return gone.length > 0;
  }

  /** The background processes whose log this is, if it has only grown again. A call that runs beside them has no part in that. */
  async #loggersOf({ path, before, after }: Change): Promise<Recording[] | undefined> {
    const { log, contents } = this.parts;
    const loggers = [...this.open].filter(({ isBackground, turnId }) => isBackground && log.isLogOf(turnId, path));
    if (loggers.length === 0 || !after) return undefined;
    const [old, next] = [before, after].map((state) => contentOf(state, contents));
    return old && next?.subarray(0, old.length).equals(old) ? loggers : undefined;
  }

  /** A path's change commits together with its place in the snapshot, so a kill neither loses nor doubles it. */
  async #store(snapshot: Snapshot, { changes, updates }: Survey): Promise<void> {
    const { db, contents, isClaimed } = this.parts;
    const owners = ownersAmong([...this.open]);
    const entries = new Map<string, (() => void)[]>();
    for (const change of owners.length > 0 ? changes : []) {
      const { path, before, after } = change;
      if (isClaimed(path) || OWN_TEMP_FILE.test(path)) continue;
      // In the sandbox these were read-only, so someone else has changed them.
      const wasReadOnly = ({ sandboxed, guarded }: Recording): boolean =>
        sandboxed &&
        ((before?.kind === 'skipped' && after?.kind === 'skipped') || guarded.some((each) => isWithin(path, each)));
      const able = ((await this.#loggersOf(change)) ?? owners).filter((each) => !wasReadOnly(each));
      const source = sourceOf(able, () => changeTimeOf(path));
      const tasks = new Map(able.map((each) => [each.turnId, each])).values();
      entries.set(path, await Promise.all([...tasks].map((task) => prepareEntry(this.parts, task, change, source))));
      await yieldIfDue();
    }
    await contents.durable();
    // A folder comes after its content, which would otherwise look new after a kill, if the folder was left out before.
    const ordered = updates.toReversed();
    for (let start = 0; start < ordered.length; start += ROWS_PER_COMMIT) {
      const batch = ordered.slice(start, start + ROWS_PER_COMMIT);
      db.transaction(() => {
        snapshot.save(batch);
        for (const [path] of batch) for (const add of entries.get(path) ?? []) add();
      });
      await yieldIfDue();
    }
  }
}
