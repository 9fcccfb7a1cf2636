// Records what a call changes, by looking just before it and just after. What a person edits between two calls is
// therefore no part of the task.

import { EventEmitter } from 'node:events';
import { dirname } from 'node:path';
import type { Logger } from 'pino';
import { messageOf } from '../i18n/problem.ts';
import { isWithin } from '../system/paths.ts';
import { pause } from '../system/pause.ts';
import { yieldIfDue } from '../system/time-slicer.ts';
import type { ToolResult } from '../tools/contract.ts';
import type { Job } from '../tools/shell/job.ts';
import { capture } from './capture.ts';
import { statsAt } from './file-stats.ts';
import type { MovedFile } from './move-aside.ts';
import { changeTimeOf, ProjectRecorder, prepareEntry, type RecorderParts } from './project-recorder.ts';
import { isAfterEnd, type Recording, type Subject } from './recording.ts';
import type { Survey } from './snapshot.ts';
import { isSameState } from './state.ts';

const HEARTBEAT_MS = 1000;
/** The clock that stamps files advances in ticks, so it is a little behind. */
const FILE_CLOCK_LAG_MS = 20;
/** A background process is checked for at most this share of the time. */
const CHECK_SHARE = 1 / 50;
/** How long a project's snapshot stays in memory after its last use. */
const KEPT_LOADED_MS = 60_000;

interface Events {
  /** A call of this turn has been recorded whole. */
  recorded: [turnId: number];
  /** `isInResult` says that the model learns of it from the call's result. */
  movedAside: [by: Subject, files: MovedFile[], isInResult: boolean];
}

interface OpenRecording extends Recording {
  id: number;
}

/** What only this process knows of a recording. */
interface Progress {
  moved: MovedFile[];
  readOnly: string[];
  closed: AbortController;
}

type Dependencies = Omit<RecorderParts, 'isClaimed' | 'onMovedAside'> & { logger: Logger };

function withMissingFolders(path: string): string[] {
  return statsAt(dirname(path)) ? [path] : [...withMissingFolders(dirname(path)), path];
}

export function movedAsideNote(files: MovedFile[]): string {
  const lines = files.map(({ from, to }) => (to ? `${from} was moved to ${to}.` : `${from} could NOT be moved.`));
  return `A sandboxed command may not create a file that other programs run by themselves, or that a rule protects. ${lines.join(' ')} The person has been told. If it is wanted, use write_file or full_access, which ask.`;
}

export class Recorder extends EventEmitter<Events> {
  readonly #open = new Map<Recording, Progress>();
  readonly #projects = new Map<string, ProjectRecorder>();
  readonly #claims = new Set<Set<string>>();
  readonly #unload = setTimeout(() => this.unloadIdle(), KEPT_LOADED_MS).unref();
  #recovered: Promise<unknown> = Promise.resolve();
  isClosed = false;

  constructor(private readonly deps: Dependencies) {
    super();
  }

  /** Runs a call between two looks. If the first fails, a sandboxed call is not run, since nobody was asked about it. */
  async around(subject: Subject, run: () => Promise<ToolResult>): Promise<ToolResult> {
    await this.#recovered;
    const recording: OpenRecording = {
      ...subject,
      id: 0,
      before: [],
      guarded: [],
      begunAt: Date.now() - FILE_CLOCK_LAG_MS,
    };
    const progress = this.#track(recording);
    try {
      await this.#begin(recording, progress);
    } catch (error) {
      this.#forget(recording);
      this.deps.logger.warn({ err: error }, 'no checkpoint could be taken');
      if (subject.sandboxed) {
        const text = `Not run: no checkpoint could be taken (${messageOf(error)}). With full_access the person is asked instead.`;
        return { text, failed: true };
      }
      this.deps.log.addLasting(subject, [{ kind: 'unrecorded', by: subject.by }]);
      return run();
    }

    void this.#watch(recording, progress.closed.signal);
    let result: ToolResult | undefined;
    try {
      result = await run();
    } finally {
      if (result?.needs) recording.lasting = [];
      if (result?.continues) this.#continue(recording, result.continues);
      else await this.#end(recording);
    }
    return progress.moved.length > 0
      ? { ...result, text: `${result.text}\n[${movedAsideNote(progress.moved)}]` }
      : result;
  }

  /** What the running call's checkpoint does not cover, and what runs by itself. Throws if it has no checkpoint. */
  readOnlyFor(callId: number): string[] {
    const found = [...this.#open].find(([each]) => each.callId === callId && !each.isBackground);
    if (!found) throw new Error('Not run: no checkpoint covers this command.');
    return found[1].readOnly;
  }

  /** Whether a call of the turn has yet to be recorded. A background process does not count. */
  isRecording(turnId: number): boolean {
    return [...this.#open.keys()].some((each) => each.turnId === turnId && !each.isBackground);
  }

  /** Resolves once all that the turn has changed so far is in its log. */
  async catchUp(turnId: number): Promise<void> {
    for (const [recording, { closed }] of [...this.#open].filter(([each]) => each.turnId === turnId)) {
      if (recording.isBackground && recording.endedBy === undefined)
        await Promise.all(recording.projects.map((project) => this.#recorderOf(project).look()));
      else await pause(Number.POSITIVE_INFINITY, closed.signal);
    }
  }

  /** Runs work that writes these paths, and keeps its changes out of every open recording. */
  async claiming<Result>(paths: string[], work: () => Promise<Result>): Promise<Result> {
    const claim = new Set(paths);
    this.#claims.add(claim);
    try {
      return await work();
    } finally {
      await this.#accept(paths).finally(() => this.#claims.delete(claim));
    }
  }

  /** Resolves when every look that has begun is stored. Returns the projects whose snapshots are in use. */
  async settle(): Promise<string[]> {
    await Promise.all([...this.#projects.values()].map((each) => each.idle()));
    return [...this.#projects.keys()];
  }

  /** Drops the snapshots that no recording is open on from memory. Returns the projects whose snapshots are left. */
  unloadIdle(): string[] {
    const inUse = new Set([...this.#open.keys()].flatMap(({ projects }) => projects));
    for (const project of this.#projects.keys()) if (!inUse.has(project)) this.#projects.delete(project);
    return [...inUse];
  }

  /** The contents that only an open recording refers to. */
  versionsInUse(): string[] {
    return [...this.#open.keys()].flatMap(({ before }) =>
      before.flatMap(([, state]) => (state?.kind === 'file' ? state.version : [])),
    );
  }

  /**
   * Call at start, after the write journal has recovered. Records the changes of the calls that a kill cut off, and goes
   * on recording for the jobs that still run.
   */
  recover(jobs: Pick<Job, 'callId' | 'endedAt' | 'gone'>[]): void {
    const rows = this.deps.db.all<{ id: number; subject: string; alive_until: number }>('SELECT * FROM recordings');
    const cutOff: OpenRecording[] = [];
    for (const { id, subject, alive_until: aliveUntil } of rows) {
      const recording: OpenRecording = { ...JSON.parse(subject), id };
      const job = jobs.find(({ callId }) => callId === recording.callId);
      const { closed } = this.#track(recording);
      for (const project of recording.projects) this.#recorderOf(project).open.add(recording);
      if (job && job.endedAt === undefined) {
        this.#continue(recording, job.gone);
        void this.#watch(recording, closed.signal);
      } else cutOff.push(Object.assign(recording, { endedBy: job?.endedAt ?? aliveUntil }));
    }
    this.#recovered = Promise.all(cutOff.map((recording) => this.#end(recording)));
  }

  /** The recordings that are still open are finished at the next start. */
  close(): void {
    this.isClosed = true;
    clearTimeout(this.#unload);
    for (const { closed } of this.#open.values()) closed.abort();
  }

  #track(recording: Recording): Progress {
    const progress = { moved: [], readOnly: [], closed: new AbortController() };
    this.#open.set(recording, progress);
    return progress;
  }

  #forget(recording: Recording): void {
    for (const { open } of this.#projects.values()) open.delete(recording);
    this.#open.get(recording)?.closed.abort();
    this.#open.delete(recording);
    this.#unload.refresh();
  }

  async #begin(recording: OpenRecording, progress: Progress): Promise<void> {
    const { db, contents } = this.deps;
    const guard = ({ autoRun, unprotected }: Survey): void => {
      // A link cannot be made read-only, so it is checked afterwards, like a new file.
      recording.guarded = autoRun.filter(({ stats }) => !stats.isSymbolicLink()).map(({ path }) => path);
      progress.readOnly = [...autoRun.map(({ path }) => path), ...unprotected];
    };
    for (const recorder of recording.projects.map((project) => this.#recorderOf(project))) {
      await recorder.look((survey) => {
        if (recording.sandboxed) guard(survey);
        recorder.open.add(recording);
      });
    }
    for (const path of new Set(recording.paths.flatMap(withMissingFolders))) {
      recording.before.push([path, capture(path, contents)]);
      await yieldIfDue();
    }
    await contents.durable();
    const sql = 'INSERT INTO recordings (subject, alive_until) VALUES (?, ?)';
    recording.id = db.run(sql, JSON.stringify(recording), Date.now() + 2 * HEARTBEAT_MS).id;
    // A file tool's journal flushes the database before it writes.
    if (recording.projects.length > 0 || recording.paths.length === 0) await db.durable();
  }

  /** Notes that the call is still running, and looks for files that a background process has planted. */
  async #watch(recording: OpenRecording, closed: AbortSignal): Promise<void> {
    const sql = 'UPDATE recordings SET alive_until = ? WHERE id = ?';
    for (let waitMs = HEARTBEAT_MS; ; ) {
      await pause(waitMs, closed);
      if (closed.aborted || (recording.isBackground && !recording.sandboxed)) return;
      try {
        const began = performance.now();
        if (recording.isBackground) {
          for (const project of recording.projects) await this.#recorderOf(project).checkAutoRunFiles();
          waitMs = Math.max(2 * HEARTBEAT_MS, (performance.now() - began) / CHECK_SHARE);
        }
        if (!closed.aborted) this.deps.db.run(sql, Math.ceil(Date.now() + waitMs + HEARTBEAT_MS), recording.id);
      } catch (error) {
        if (!closed.aborted) this.deps.logger.warn({ err: error }, 'a running command could not be checked');
      }
    }
  }

  #continue(recording: OpenRecording, ended: Promise<unknown>): void {
    const { db, log } = this.deps;
    recording.isBackground = true;
    void ended.then(() => this.#end(recording));
    db.transaction(() => {
      log.addLasting(
        recording,
        recording.lasting.splice(0).map((kind) => ({ kind, by: recording.by })),
      );
      db.run('UPDATE recordings SET subject = ? WHERE id = ?', JSON.stringify(recording), recording.id);
    });
  }

  /** Never rejects. */
  async #end(recording: OpenRecording): Promise<void> {
    if (this.isClosed) return;
    const { db, log, logger } = this.deps;
    const { id, by, turnId, isBackground } = recording;
    const entries = await this.#lookAgain(recording).catch((error: unknown) => {
      if (!this.isClosed) logger.warn({ err: error }, 'a checkpoint could not be finished');
      recording.lasting.push('unrecorded');
      return [];
    });
    if (this.isClosed) return;
    this.#forget(recording);
    try {
      db.transaction(() => {
        for (const add of entries) add();
        log.addLasting(
          recording,
          recording.lasting.map((kind) => ({ kind, by })),
        );
        db.run('DELETE FROM recordings WHERE id = ?', id);
        if (!isBackground) this.emit('recorded', turnId);
      });
    } catch (error) {
      logger.warn({ err: error }, 'a checkpoint is left for the next start');
    }
  }

  /** Returns what is left to store: the changes to the paths that the call named. */
  async #lookAgain(recording: Recording): Promise<(() => void)[]> {
    const { contents } = this.deps;
    for (const recorder of recording.projects.map((project) => this.#recorderOf(project)))
      await recorder.look(() => recorder.open.delete(recording));
    const entries: (() => void)[] = [];
    for (const [path, before] of recording.before) {
      await yieldIfDue();
      const change = { path, before: before ?? undefined, after: capture(path, contents) };
      if (isSameState(change.before, change.after)) continue;
      const source = isAfterEnd(recording, () => changeTimeOf(path)) ? 'unsure' : 'tool';
      await yieldIfDue();
      entries.push(await prepareEntry(this.deps, recording, change, source));
    }
    // No flush is needed: the new contents are in the files, and an undo stores them again before it replaces them.
    contents.commit();
    await this.#accept(recording.before.map(([path]) => path));
    return entries;
  }

  /** A snapshot that no recording is open on takes the change in at its next look, and gives it to nobody. */
  async #accept(paths: string[]): Promise<void> {
    const inUse = new Set([...this.#open.keys()].flatMap(({ projects }) => projects));
    for (const project of inUse)
      if (paths.some((path) => isWithin(path, project))) await this.#recorderOf(project).accept(paths);
  }

  #isClaimed(path: string): boolean {
    return (
      [...this.#claims].some((claim) => claim.has(path)) ||
      [...this.#open.keys()].some(({ before }) => before.some(([claimed]) => claimed === path))
    );
  }

  #recorderOf(project: string): ProjectRecorder {
    const onMovedAside = (by: Recording, files: MovedFile[]): void => {
      this.#open.get(by)?.moved.push(...files);
      this.emit('movedAside', by, files, !by.isBackground && by.endedBy === undefined);
    };
    const recorder =
      this.#projects.get(project) ??
      new ProjectRecorder({ ...this.deps, isClaimed: (path) => this.#isClaimed(path), onMovedAside }, project);
    this.#projects.set(project, recorder);
    return recorder;
  }
}
