// Carries out `/undo` and `/redo`. The request is a row, so one that a kill cuts off is finished at the next start.
import { EventEmitter } from 'node:events';
import type { Checkpoint, RecordedChange, Task, UndoRequest } from './change-log.ts';
import type { RecorderParts } from './project-recorder.ts';
import type { Recorder } from './recorder.ts';
import { type Restored, restore } from './restore.ts';

export interface UndoResult {
  /** As it was before. */
  checkpoint: Checkpoint;
  request: UndoRequest;
  /** Missing if the task has no change of the kind that was asked for. */
  restored: Restored | undefined;
  /** The rebuildable folders that it removed. */
  toRebuild: string[];
  /** The changes that may be someone else's, and were left alone. */
  unsure: RecordedChange[];
}

interface Events {
  /** In the transaction that ends the request. */
  done: [UndoResult];
  failed: [Checkpoint, UndoRequest, error: unknown];
}

function reversed(change: RecordedChange): RecordedChange {
  return { ...change, before: change.after, after: change.before };
}

function leftoverOf({ failed, changedSince, notHeld }: Restored): Checkpoint['leftover'] {
  if (failed.length > 0) return 'failed';
  return changedSince.length + notHeld.length > 0 ? 'kept' : undefined;
}

/** After a failure the task counts as undone in part, so that either command can be given next. */
function outcomeOf(
  { undone }: Checkpoint,
  { direction, all }: UndoRequest,
  leftover: Checkpoint['leftover'],
): Pick<Checkpoint, 'undone' | 'leftover'> {
  if (direction === 'redo') return { undone: leftover === 'failed' ? undone : undefined, leftover };
  return { undone: all || undone === 'all' ? 'all' : 'sure', leftover };
}

function isOnlyRebuildable({ before, after }: RecordedChange): boolean {
  return [before, after].every((state) => !state || (state.kind === 'skipped' && state.why === 'rebuildable'));
}

export class Undoer extends EventEmitter<Events> {
  #queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly checkpoints: Pick<RecorderParts, 'db' | 'log' | 'contents'> & { recorder: Recorder }) {
    super();
  }

  /** Returns false if a request for the task is under way already. */
  request(task: Task, request: UndoRequest): boolean {
    const { db, log } = this.checkpoints;
    if (log.find(task.turnId)?.request) return false;
    log.begin(task, request);
    db.afterCommit(() => this.#enqueue(task.turnId));
    return true;
  }

  recover(): void {
    const { log, recorder } = this.checkpoints;
    for (const { turnId } of log.withRequests()) {
      this.#enqueue(turnId);
      // Claimed at once, or a recording that the same kill cut off would be given what the undo has written so far.
      const paths = log.changesOf(turnId).map(({ path }) => path);
      recorder.claiming(paths, () => this.idle()).catch(() => {});
    }
  }

  /** A task's next call waits for this, so that it never works on files that are half restored. */
  idle(): Promise<unknown> {
    return this.#queue;
  }

  #enqueue(turnId: number): void {
    // If not even the failure can be stored, the request stays for the next start.
    this.#queue = this.#queue.then(() => this.#carryOut(turnId)).catch(() => {});
  }

  async #carryOut(turnId: number): Promise<void> {
    const { db, log, contents, recorder } = this.checkpoints;
    const checkpoint = log.find(turnId);
    const request = checkpoint?.request;
    if (!request) return;
    try {
      await db.durable();
      await recorder.catchUp(turnId);
      const all = log.changesOf(turnId);
      const unsure = request.all ? [] : all.filter(({ source }) => source === 'unsure');
      const chosen = request.all ? all : all.filter(({ source }) => source !== 'unsure');
      const isUndo = request.direction === 'undo';
      const steps = isUndo ? chosen.reverse() : chosen.map(reversed);
      const paths = steps.map(({ path }) => path);
      const restored = steps.every(isOnlyRebuildable)
        ? undefined
        : await recorder.claiming(paths, () => restore(steps, contents));
      const toRebuild = steps.filter((step) => isOnlyRebuildable(step) && !step.after).map(({ path }) => path);
      db.transaction(() => {
        const latest = log.find(turnId) ?? checkpoint;
        log.finish(turnId, restored ? outcomeOf(checkpoint, request, leftoverOf(restored)) : checkpoint);
        this.emit('done', { checkpoint: latest, request, restored, toRebuild, unsure });
      });
    } catch (error) {
      if (recorder.isClosed) return;
      db.transaction(() => {
        log.finish(turnId, outcomeOf(checkpoint, request, 'failed'));
        this.emit('failed', checkpoint, request, error);
      });
    }
  }
}
