import { execFileSync, spawn } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { isAlive } from '../../support/processes.ts';
import { eventually, scratchFolder } from '../../support/util.ts';
import { findsStrays, pidsIn, shell } from './support.ts';

/** The processes whose parent is `pid`, with their command lines. */
function childrenOf(pid) {
  return execFileSync('ps', ['-Aww', '-o', 'ppid=', '-o', 'pid=', '-o', 'args='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => ({ ids: line.trim().split(/\s+/, 2).map(Number), line }))
    .filter(({ ids }) => ids[0] === pid)
    .map(({ ids, line }) => ({ pid: ids[1], line }));
}

test("a kill -9 of the gateway's whole group ends a command but not a job, which the next gateway can stop", async () => {
  const root = scratchFolder();
  const command = `echo $$ >> pids
    (trap '' TERM; exec sleep 600) & echo $! >> pids
    ${findsStrays ? 'setsid' : ''} sh -c 'echo $$ >> pids; exec sleep 600' &
    wait`;
  const gateway = spawn(process.execPath, [join(import.meta.dirname, 'doomed-gateway.mjs'), root, command], {
    detached: true,
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  onTestFinished(() => void gateway.kill('SIGKILL'));
  const pids = await pidsIn(root, 6);
  const { jobs, ended, manage } = shell({ root });
  expect(pids.filter(isAlive)).toHaveLength(6);

  process.kill(-gateway.pid, 'SIGKILL');
  await eventually("the command's processes to end", () => pids.filter(isAlive).length === 3);
  expect(jobs.recover()).toMatchObject([{ id: 1, command, endedAt: undefined }]);
  expect(pids.filter(isAlive)).toHaveLength(3);

  await manage({ action: 'stop', id: 1 });
  expect(pids.filter(isAlive)).toEqual([]);
  expect(ended).toMatchObject([{ id: 1, outcome: expect.stringMatching(/^Stopped/) }]);
});

test('a command does not run on once its watcher is killed', async () => {
  const { run, folder } = shell();
  const result = run('echo $$ >> pids; sleep 600');
  const pids = await pidsIn(folder, 1);
  process.kill(childrenOf(process.pid).find(({ line }) => line.includes('group-watcher')).pid, 'SIGKILL');
  expect((await result).text).toMatch(/Killed by a signal/);
  await eventually('its end', () => !pids.some(isAlive));
});
