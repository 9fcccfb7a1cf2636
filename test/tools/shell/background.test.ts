import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { isAlive } from '../../support/processes.ts';
import { eventually } from '../../support/util.ts';
import { pidsIn, SECRET, shell } from './support.ts';

const background = true;
const SERVER = 'echo listening; sleep 600 & echo $! >> pids; wait';

function printed(gateway, id, text) {
  return eventually(text, async () => (await gateway.manage({ action: 'read', id })).text.includes(text));
}

test('a background command outlives its call, and its end is reported once with its last output', async () => {
  const gateway = shell();
  const command = `echo ready; until [ -e go ]; do sleep 0.02; done; seq 5000; echo ${SECRET}; exit 2`;
  const call = new AbortController();
  expect((await gateway.run(command, { background }, call.signal)).text).toMatch(/background process 1\b/);
  call.abort();
  await printed(gateway, 1, 'ready\n[Running for');
  expect(gateway.background.running(1)).toEqual([{ id: 1, turnId: 1 }]);

  writeFileSync(join(gateway.folder, 'go'), '');
  await eventually('the end', () => gateway.ended.length);
  gateway.background.recover();
  const tail = expect.stringMatching(/^.{1,2000}$(?<=5000\n\[secret\])/s);
  expect(gateway.ended).toEqual([{ sessionId: 1, id: 1, command, outcome: 'Exit code 2.', tail, lost: false }]);
  expect(gateway.background.running(1)).toEqual([]);
  expect((await gateway.manage({ action: 'read', id: 1, lines: 2 })).text).toMatch(
    /^\[… Earlier .* lines: 5002 …\]\n5000\n\[secret\]\n\[Exit code 2.\]$/,
  );
});

test('a timeout ends it and is reported', async () => {
  const { run, ended } = shell();
  await run('sleep 600', { background, timeout_seconds: 0.1 });
  expect((await eventually('the end', () => ended[0])).outcome).toMatch(/^Timed out/);
});

test('stopping one ends its children, keeps its output and reports nothing', async () => {
  const { run, manage, folder, ended } = shell();
  await run(SERVER, { background });
  const pids = await pidsIn(folder, 1);
  expect((await manage({ action: 'stop', id: 1 })).text).toMatch(/^listening\n\[Stopped/);
  expect(pids.filter(isAlive)).toEqual([]);
  expect((await manage({ action: 'list' })).text).toBe(`1: ${SERVER} [Stopped on request, with its children.]`);
  expect(ended).toEqual([]);
});

test('another session can neither see nor stop it', async () => {
  const gateway = shell();
  await gateway.run(SERVER, { background });
  const pids = await pidsIn(gateway.folder, 1);
  const other = { sessionId: 2 };
  expect((await gateway.manage({ action: 'list' }, other)).text).toMatch(/no background processes/);
  for (const action of ['read', 'stop']) {
    expect(await gateway.manage({ action, id: 1 }, other)).toEqual({
      text: expect.stringMatching(/no process 1/),
      failed: true,
    });
  }
  expect(gateway.background.stopSession(2)).toBe(0);
  expect(pids.filter(isAlive)).toEqual(pids);
  expect(() => gateway.manage({ action: 'stop' })).toThrow(/Give the id/);
});

test('a session has only so many, and stopping the session ends them all', async () => {
  const gateway = shell();
  for (let count = 0; count < 8; count++) await gateway.run(SERVER, { background });
  const pids = await pidsIn(gateway.folder, 8);
  expect(() => gateway.plan({ command: SERVER, background }).preview()).toThrow(/already has 8/);
  await expect(gateway.run(SERVER, { background })).rejects.toThrow(/already has 8/);
  expect(gateway.background.stopSession(1)).toBe(8);
  await eventually('their end', () => !pids.some(isAlive));
  expect(gateway.background.running(1)).toEqual([]);
  expect(gateway.ended).toEqual([]);
});

test('only the latest ended ones are remembered', async () => {
  const gateway = shell();
  for (let id = 1; id <= 23; id++) {
    await gateway.run('true', { background });
    await gateway.background.stop(1, id);
  }
  expect(gateway.background.list(1).map(({ id }) => id)).toEqual(Array.from({ length: 21 }, (_, index) => index + 3));
});

test('a shutdown ends it, and the next start reports that once', async () => {
  const first = shell();
  await first.run(SERVER, { background });
  const pids = await pidsIn(first.folder, 1);
  await printed(first, 1, 'listening');
  first.background.close();
  first.db.close();
  await eventually('its end', () => !pids.some(isAlive));

  const second = shell({ root: first.root });
  second.background.recover();
  second.background.recover();
  expect(first.ended).toEqual([]);
  expect(second.ended).toMatchObject([{ id: 1, tail: 'listening', lost: true }]);
});

test('an end that could not be passed on is not marked as reported', async () => {
  const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const first = shell({
    onEnd() {
      throw new Error('disk full');
    },
  });
  await first.run('true', { background });
  await eventually('the warning', () => warn.mock.calls.length);

  const second = shell({ root: first.root });
  second.background.recover();
  expect(second.ended).toMatchObject([{ id: 1, lost: true }]);
});
