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

test("nothing outlives a kill -9 of the gateway's whole group, and the next start reports the loss", async () => {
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
  const pids = [...(await pidsIn(root, 6)), ...childrenOf(gateway.pid).map(({ pid }) => pid)];
  expect(pids.filter(isAlive)).toHaveLength(10);

  process.kill(-gateway.pid, 'SIGKILL');
  await eventually('every process to end', () => !pids.some(isAlive));

  const { background, ended } = shell({ root });
  background.recover();
  expect(ended).toMatchObject([{ sessionId: 1, command, outcome: expect.stringMatching(/^Lost/), lost: true }]);
});

test('a command does not run on once its watcher is killed', async () => {
  const { run, folder } = shell();
  const result = run('echo $$ >> pids; sleep 600');
  const pids = await pidsIn(folder, 1);
  process.kill(childrenOf(process.pid).find(({ line }) => line.includes('group-watcher')).pid, 'SIGKILL');
  expect((await result).text).toMatch(/Killed by a signal/);
  await eventually('its end', () => !pids.some(isAlive));
});
