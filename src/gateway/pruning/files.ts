// Only what the gateway itself made in a session's tmp/ goes, known by its name. No link is followed to get there.
import type { Stats } from 'node:fs';
import { lstat, readdir, rm, rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { downloadsPath } from '../../channels/terminal/protocol.ts';
import type { Database } from '../../store/database.ts';
import { MAX_SPILLED_BYTES } from '../../tools/spill.ts';
import { batchesOf, KEPT_MS } from './rows.ts';
import { AT_REST, FORGOTTEN_RUN, RUNS_KEPT_MS } from './sweep.ts';

const SPILL_FILE = /^output-\d+-[\da-f]{6}\.txt$/;
const SCRIPT_FOLDER = /^\d+-[A-Za-z\d]{6}$/;
/** The folders that the gateway makes in a session's own, the innermost first. */
const OWN_FOLDERS = ['tmp/runs', 'tmp', 'input', 'work', 'output', '.'];

/** Children work in their root's folder, and a process of theirs could put a link in place of what was just looked at. */
const IN_USE = `SELECT 1 FROM turns WHERE state != 'ended' AND root_session_id = ?
  UNION ALL SELECT 1 FROM jobs JOIN sessions ON sessions.id = session_id WHERE outcome IS NULL AND folder = ?`;

interface Scratch {
  path: string;
  stats: Stats;
}

function look(path: string): Promise<Stats | undefined> {
  return lstat(path).catch(() => undefined);
}

/** One that cannot be removed is tried again the next time. */
function remove(path: string): Promise<number> {
  return rm(path, { recursive: true }).then(
    () => 1,
    () => 0,
  );
}

async function entriesOf(parent: string, pattern: RegExp): Promise<Scratch[]> {
  const found: Scratch[] = [];
  const names = (await look(parent))?.isDirectory() ? await readdir(parent).catch(() => []) : [];
  for (const path of names.filter((name) => pattern.test(name)).map((name) => join(parent, name))) {
    const stats = await look(path);
    if (stats && !stats.isSymbolicLink()) found.push({ path, stats });
  }
  return found;
}

async function scratchIn(folder: string): Promise<Scratch[]> {
  const tmp = join(folder, 'tmp');
  if (!(await look(folder))?.isDirectory() || !(await look(tmp))?.isDirectory()) return [];
  return [...(await entriesOf(tmp, SPILL_FILE)), ...(await entriesOf(join(tmp, 'runs'), SCRIPT_FOLDER))];
}

/** How much long output a session has saved since `time`. */
export async function spilledSince(folder: string, time: number): Promise<number> {
  const saved = (await scratchIn(folder)).filter(({ stats }) => stats.isFile() && stats.mtimeMs >= time);
  return saved.reduce((sum, { stats }) => sum + stats.size, 0);
}

/** Removes the folder too if nothing else is in it. Returns whether it is still there. */
export async function removeScratch(folder: string): Promise<boolean> {
  for (const { path } of await scratchIn(folder)) await remove(path);
  if ((await look(folder))?.isDirectory())
    for (const name of OWN_FOLDERS) await rmdir(join(folder, name)).catch(() => {});
  return (await look(folder)) !== undefined;
}

/** Removes what is old, and then the oldest long outputs until the rest fit in `maxBytes`. Returns how many went. */
export async function pruneFiles(
  db: Database,
  now: number,
  pause: () => Promise<void>,
  maxBytes = MAX_SPILLED_BYTES,
): Promise<number> {
  let removed = 0;
  const outputs: (Scratch & { isInUse(): boolean })[] = [];
  const sql = `SELECT id, folder, ${FORGOTTEN_RUN} AND ${AT_REST} AS isSpent FROM sessions s
    WHERE id > ? AND id <= ? AND parent_id IS NULL`;
  for (const batch of batchesOf(db, 'sessions')) {
    const sessions = db.all<{ id: number; folder: string; isSpent: number }>(sql, now - RUNS_KEPT_MS, ...batch);
    for (const { id, folder, isSpent } of sessions) {
      const isInUse = (): boolean => !!db.get(IN_USE, id, folder);
      // Its row is about to go, and then nothing would know of the folder.
      if (isSpent && !isInUse()) await removeScratch(folder);
      for (const { path, stats } of await scratchIn(folder)) {
        if (stats.mtimeMs < now - KEPT_MS && !isInUse()) removed += await remove(path);
        else if (stats.isFile()) outputs.push({ path, stats, isInUse });
      }
    }
    await pause();
  }
  let bytes = outputs.reduce((sum, { stats }) => sum + stats.size, 0);
  for (const { path, stats, isInUse } of outputs.sort((a, b) => a.stats.mtimeMs - b.stats.mtimeMs)) {
    if (bytes <= maxBytes) break;
    if (isInUse() || !(await remove(path))) continue;
    removed++;
    bytes -= stats.size;
  }
  return removed;
}

/** The terminal's copies of the files that were sent to it. */
export async function pruneDownloads(home: string, now: number): Promise<number> {
  let removed = 0;
  for (const { path, stats } of await entriesOf(downloadsPath(home), /^[\da-f]{12}$/))
    if (stats.mtimeMs < now - KEPT_MS) removed += await remove(path);
  return removed;
}
