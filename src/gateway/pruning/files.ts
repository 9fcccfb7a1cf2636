// Only what the gateway itself made in a session's tmp/ goes, known by its name. No link is followed to get there.
import type { Stats } from 'node:fs';
import { lstat, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Database } from '../../store/database.ts';
import { batchesOf, KEPT_MS } from './rows.ts';

const SPILL_FILE = /^output-\d+-[\da-f]{6}\.txt$/;
const SCRIPT_FOLDER = /^\d+-[A-Za-z\d]{6}$/;

/** Children work in their root's folder, and a process of theirs could put a link in place of what was just looked at. */
const IN_USE = `SELECT 1 FROM turns WHERE state != 'ended' AND root_session_id = ?
  UNION ALL SELECT 1 FROM jobs JOIN sessions ON sessions.id = session_id WHERE outcome IS NULL AND folder = ?`;

function look(path: string): Promise<Stats | undefined> {
  return lstat(path).catch(() => undefined);
}

async function scratchIn(folder: string): Promise<string[]> {
  const [tmp, runs] = [join(folder, 'tmp'), join(folder, 'tmp', 'runs')];
  const named = async (parent: string, pattern: RegExp): Promise<string[]> =>
    (await readdir(parent).catch(() => [])).filter((name) => pattern.test(name)).map((name) => join(parent, name));
  if (!(await look(folder))?.isDirectory() || !(await look(tmp))?.isDirectory()) return [];
  const scripts = (await look(runs))?.isDirectory() ? await named(runs, SCRIPT_FOLDER) : [];
  return [...(await named(tmp, SPILL_FILE)), ...scripts];
}

/** Returns how many files and folders it removed. One that cannot be removed is tried again the next time. */
export async function pruneFiles(db: Database, now: number, pause: () => Promise<void>): Promise<number> {
  let removed = 0;
  const sql = 'SELECT id, folder FROM sessions WHERE id > ? AND id <= ? AND parent_id IS NULL';
  for (const batch of batchesOf(db, 'sessions')) {
    for (const { id, folder } of db.all<{ id: number; folder: string }>(sql, ...batch)) {
      for (const path of await scratchIn(folder)) {
        const stat = await look(path);
        if (!stat || stat.isSymbolicLink() || stat.mtimeMs >= now - KEPT_MS) continue;
        if (db.get(IN_USE, id, folder)) break;
        removed += await rm(path, { recursive: true }).then(
          () => 1,
          () => 0,
        );
      }
    }
    await pause();
  }
  return removed;
}
