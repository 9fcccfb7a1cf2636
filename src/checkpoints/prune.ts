// Deletes old checkpoints, the snapshots of projects that are no longer used, and the contents that nothing refers to.
import type { Database } from '../store/database.ts';
import { isWithin, realPath } from '../system/paths.ts';
import { yieldIfDue } from '../system/time-slicer.ts';
import type { Contents } from './contents.ts';
import type { Recorder } from './recorder.ts';

export const KEPT_MS = 14 * 24 * 3_600_000;
const ROWS_AT_ONCE = 2000;

interface Parts {
  db: Database;
  contents: Contents;
  recorder: Recorder;
  maxBytes: number;
}

/** A whole task at a time, since half an undo is worse than none. A task that may still change something stays. */
const OLD_TASKS = `SELECT turn_id AS id FROM checkpoints WHERE at < ? AND request IS NULL
  AND turn_id NOT IN (SELECT id FROM turns WHERE state != 'ended')
  AND turn_id NOT IN (SELECT subject ->> 'turnId' FROM recordings)`;

async function usedVersions({ db, recorder }: Parts): Promise<Set<string>> {
  await recorder.settle();
  const used = new Set<string>();
  const collect = async (sql: string, ...first: (string | number)[]): Promise<void> => {
    for (let after = first; ; await yieldIfDue()) {
      const rows = db.all<{ next: string; versions: string }>(sql, ...after, ROWS_AT_ONCE);
      for (const { versions, next } of rows) {
        for (const version of JSON.parse(versions)) used.add(version);
        after = JSON.parse(next);
      }
      if (rows.length < ROWS_AT_ONCE) return;
    }
  };
  // In this order, because a version moves from a snapshot or a recording to a change, and never the other way.
  await collect(
    `SELECT json_array(snapshot_id, name) AS next, json_array(state ->> 'version') AS versions FROM snapshot_files
     WHERE (snapshot_id, name) > (?, ?) ORDER BY snapshot_id, name LIMIT ?`,
    ...[0, ''],
  );
  for (const version of recorder.versionsInUse()) used.add(version);
  await collect(
    `SELECT json_array(id) AS next, json_array(before ->> 'version', after ->> 'version') AS versions FROM changes
     WHERE id > ? ORDER BY id LIMIT ?`,
    0,
  );
  return used;
}

async function pruneBefore(parts: Parts, time: number): Promise<void> {
  const { db, contents, recorder } = parts;
  for (const { id } of db.all<{ id: number }>(OLD_TASKS, time)) {
    db.transaction(() => {
      db.run('DELETE FROM changes WHERE turn_id = ?', id);
      db.run('DELETE FROM checkpoints WHERE turn_id = ?', id);
    });
    await yieldIfDue();
  }
  const inUse = JSON.stringify(await recorder.settle());
  db.transaction(() => {
    db.run('DELETE FROM snapshots WHERE used_at < ? AND project NOT IN (SELECT value FROM json_each(?))', time, inUse);
    db.run('DELETE FROM snapshot_files WHERE snapshot_id NOT IN (SELECT id FROM snapshots)');
  });
  await contents.removeExcept(() => usedVersions(parts), yieldIfDue);
}

/** While the store is too big, it halves the age that is kept, down to about an hour. */
export async function pruneCheckpoints(parts: Parts, now: number): Promise<void> {
  let keptMs = KEPT_MS;
  do {
    await pruneBefore(parts, now - keptMs);
    keptMs /= 2;
  } while (parts.contents.bytes() > parts.maxBytes && keptMs > 3_600_000);
}

/** Erases one session's checkpoints, and the snapshots that hold what it wrote. The next look takes those anew. */
export async function eraseCheckpoints(parts: Parts, session: { id: number; folder: string }): Promise<void> {
  const { db, contents, recorder } = parts;
  const written = db.all<{ path: string }>(
    `SELECT path FROM session_files WHERE session_id = ?
     UNION SELECT path FROM checkpoints JOIN changes USING (turn_id) WHERE session_id = ?`,
    ...[session.id, session.id],
  );
  const paths = [realPath(session.folder, '/'), ...written.map(({ path }) => path)];
  db.transaction(() => {
    const inUse = recorder.unloadIdle();
    for (const { id, project } of db.all<{ id: number; project: string }>('SELECT id, project FROM snapshots')) {
      if (inUse.includes(project) || !paths.some((path) => isWithin(path, project))) continue;
      db.run('DELETE FROM snapshot_files WHERE snapshot_id = ?', id);
      db.run('DELETE FROM snapshots WHERE id = ?', id);
    }
    db.run('DELETE FROM changes WHERE turn_id IN (SELECT turn_id FROM checkpoints WHERE session_id = ?)', session.id);
    db.run('DELETE FROM checkpoints WHERE session_id = ?', session.id);
  });
  await contents.removeExcept(() => usedVersions(parts), yieldIfDue);
}
