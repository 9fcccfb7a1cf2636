// The files that a task's scripts have put in output/, so that a script that is run again replaces them.
import { lstatSync } from 'node:fs';
import type { Core } from '../../gateway/core.ts';
import { stampOf } from '../../tools/chat/file-sender.ts';
import type { CallContext } from '../../tools/contract.ts';

/** `wanted` is the path that the script's own name for the file leads to. It differs from `path` if that was taken. */
export interface TaskDrafts {
  /** The draft to replace, unless it has been sent or changed since. */
  find(wanted: string): string | undefined;
  record(wanted: string, path: string): void;
}

function stampAt(path: string): string {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats?.isFile() ? stampOf(stats) : '';
}

/** Each subtask has its own, since two of them may choose the same name for different files. */
export function draftsOf(
  { db, files, turns }: Pick<Core, 'db' | 'files' | 'turns'>,
  { sessionId, turnId, callerId }: CallContext,
): TaskDrafts {
  return {
    find(wanted) {
      const draft = db.get<{ path: string; stamp: string }>(
        'SELECT path, stamp FROM script_drafts WHERE turn_id = ? AND caller_id = ? AND wanted = ?',
        ...[turnId, callerId, wanted],
      );
      if (!draft || stampAt(draft.path) !== draft.stamp) return undefined;
      const isSent = files.sentIn(sessionId).some(({ path, stamp }) => path === draft.path && stamp === draft.stamp);
      return isSent ? undefined : draft.path;
    },
    record(wanted, path) {
      // A script that was stopped ends after its turn, whose rows have been deleted by then.
      if (turns.byId(turnId).state === 'ended') return;
      db.run(
        'INSERT OR REPLACE INTO script_drafts (turn_id, caller_id, wanted, path, stamp) VALUES (?, ?, ?, ?, ?)',
        ...[turnId, callerId, wanted, path, stampAt(path)],
      );
    },
  };
}

/** Call when a turn ends. Its files are final from then on. */
export function forgetDrafts({ db }: Pick<Core, 'db'>, turnId: number): void {
  db.run('DELETE FROM script_drafts WHERE turn_id = ?', turnId);
}
