// Looks at the machine's processes. Linux is asked through /proc, because a slim image has no `ps`.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Keeper } from '../../src/system/keeper.ts';

const HAS_PROC = process.platform === 'linux';

function ps(...args) {
  const { stdout, error } = spawnSync('ps', args, { encoding: 'utf8' });
  if (error) throw error;
  return stdout;
}

/** Empty if the process is gone, which can happen at any moment. */
function readProc(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch (error) {
    if (['ENOENT', 'ESRCH'].includes(error.code)) return '';
    throw error;
  }
}

/** A zombie is dead, however long its new parent takes to notice. */
export function isAlive(pid) {
  const state = HAS_PROC ? readProc(Number(pid), 'stat').replace(/^.*\) /s, '') : ps('-o', 'stat=', '-p', String(pid));
  return /^\s*[^Z\s]/.test(state);
}

/** Whether the command line of any process holds this text. */
export function isRunning(command) {
  if (!HAS_PROC) return ps('-A', '-o', 'args=').includes(command);
  const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  return pids.some((pid) => readProc(pid, 'cmdline').replaceAll('\0', ' ').includes(command));
}

/** Jobs outlive a gateway, so a test must end those of its home. */
export function stopJobs(home) {
  const folder = join(home, 'jobs');
  for (const id of existsSync(folder) ? readdirSync(folder) : []) new Keeper(join(folder, id)).stop();
}
