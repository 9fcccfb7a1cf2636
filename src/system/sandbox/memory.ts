// `ulimit -d` applies to each process alone, misses shared memory, and does nothing on macOS. So this adds up the
// memory of a process and its descendants.
import { readdir, readFile } from 'node:fs/promises';
import { pause } from '../pause.ts';
import { outputOf } from '../programs.ts';

const EVERY_MS = 300;

interface Usage {
  pid: number;
  parent: number;
  kb: number;
}

const procFile = (pid: number | string, name: string): Promise<string> =>
  readFile(`/proc/${pid}/${name}`, 'utf8').catch(() => '');

function field(text: string, name: string): number | undefined {
  const value = new RegExp(`^${name}:\\s+(\\d+)`, 'm').exec(text)?.[1];
  return value === undefined ? undefined : Number(value);
}

async function processes(): Promise<Usage[]> {
  if (process.platform !== 'linux') {
    const table = (await outputOf(['/bin/ps', '-axo', 'pid=,ppid=,rss='], {})) ?? '';
    return table.split('\n').map((line) => {
      const [pid = 0, parent = 0, kb = 0] = line.trim().split(/\s+/).map(Number);
      return { pid, parent, kb };
    });
  }
  const found: Usage[] = [];
  for (const pid of (await readdir('/proc')).filter((name) => /^\d+$/.test(name))) {
    const status = await procFile(pid, 'status');
    found.push({ pid: Number(pid), parent: field(status, 'PPid') ?? 0, kb: field(status, 'VmRSS') ?? 0 });
  }
  return found;
}

async function exceeds(root: number, limitKb: number): Promise<boolean> {
  const all = await processes();
  const family = new Set(all.filter(({ pid }) => pid === root));
  for (const { pid } of family) for (const each of all) if (each.parent === pid) family.add(each);
  if ([...family].reduce((sum, { kb }) => sum + kb, 0) <= limitKb) return false;
  // Forks share pages, which that sum counted once for each. PSS counts them once, but is slower to read.
  let total = 0;
  for (const { pid, kb } of family) total += field(await procFile(pid, 'smaps_rollup'), 'Pss') ?? kb;
  return total > limitKb;
}

/** Resolves to true once `root` and its descendants hold more than the limit, or to false when `signal` aborts. */
export async function watchMemory(root: number, limitMb: number, signal: AbortSignal): Promise<boolean> {
  for (;;) {
    await pause(EVERY_MS, signal);
    if (signal.aborted) return false;
    if (await exceeds(root, limitMb * 1024).catch(() => false)) return true;
  }
}
