import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findProgram } from '../../../src/system/programs.ts';
import { ON_REQUEST } from '../../../src/tools/shell/job.ts';
import { isAlive } from '../../support/processes.ts';
import { needs } from '../../support/programs.ts';
import { eventually } from '../../support/util.ts';
import { findsStrays, pidsIn, SECRET, shell } from './support.ts';

const background = true;
const SERVER = 'echo listening; sleep 600 & echo $! >> pids; wait';
const UNTIL_GO = 'until [ -e go ]; do sleep 0.02; done';

const go = ({ folder }) => writeFileSync(join(folder, 'go'), '');
const endOf = ({ ended }) => eventually('the end', () => ended[0]);

function printed(gateway, id, text) {
  return eventually(text, async () => (await gateway.manage({ action: 'read', id })).text.includes(text));
}

/** Stops the gateway, lets `meanwhile` happen, and returns the next one. */
async function restarted(first, meanwhile = () => {}) {
  first.jobs.close();
  first.db.close();
  await meanwhile();
  const second = shell({ root: first.root });
  second.jobs.recover();
  return second;
}

describe('a command in the background', () => {
  test('outlives its call, and its end is reported once with its exit code and last output', async () => {
    const gateway = shell();
    const command = `echo ready; ${UNTIL_GO}; seq 5000; echo ${SECRET}; exit 2`;
    const call = new AbortController();
    expect((await gateway.run(command, { background }, call.signal)).text).toMatch(/^Started as job 1\b/);
    call.abort();
    await printed(gateway, 1, 'ready\n[Running for');

    go(gateway);
    const tail = expect.stringMatching(/^.{1,2000}$(?<=5000\n\[secret\])/s);
    expect(await endOf(gateway)).toMatchObject({ id: 1, status: 2, outcome: 'Exit code 2.', tail, isAwaited: true });
    expect(gateway.ended[0].command).not.toContain(SECRET);
    expect((await gateway.manage({ action: 'read', id: 1, lines: 2 })).text).toMatch(
      /^\[… Earlier .* lines: 5002 …\]\n5000\n\[secret\]\n\[Exit code 2.\]$/,
    );
    expect((await restarted(gateway)).jobs.recover()).toEqual([]);
  });

  test('is ended by its timeout', async () => {
    const gateway = shell();
    await gateway.run('sleep 600', { background, timeout_seconds: 0.1 });
    expect((await endOf(gateway)).outcome).toMatch(/^Timed out/);
  });

  test('is stopped with its children, even those that ignore TERM, and its output is kept', async () => {
    const { run, manage, folder } = shell();
    await run(`trap '' TERM; ${SERVER}`, { background });
    const pids = await pidsIn(folder, 1);
    expect((await manage({ action: 'stop', id: 1 })).text).toMatch(/^listening\n\[Stopped/);
    expect(pids.filter(isAlive)).toEqual([]);
    expect((await manage({ action: 'list' })).text).toMatch(/^1: trap .* \[Stopped on request, with its children.\]$/);
  });

  test('has a log that stays bounded, and keeps its end', async () => {
    const gateway = shell();
    await gateway.run('seq 1500000', { background });
    expect((await endOf(gateway)).tail).toMatch(/\n1499999\n1500000$/);
    const folder = join(gateway.root, 'jobs', '1');
    const sizes = readdirSync(folder).map((name) => statSync(join(folder, name)).size);
    expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(4 * 2 ** 20);
    const [note, ...lines] = (await gateway.jobs.log(gateway.jobs.byId(1))).trimEnd().split('\n');
    expect(note).toMatch(/Earlier output is not kept/);
    expect(lines.every((line, at) => Number(line) === 1500001 - lines.length + at)).toBe(true);
  });

  test('is refused past the limit of a session', async () => {
    const gateway = shell();
    for (let count = 0; count < 8; count++) await gateway.run('sleep 600', { background });
    expect(() => gateway.plan({ command: SERVER, background }).preview()).toThrow(/already has 8/);
    await expect(gateway.run(SERVER, { background })).rejects.toThrow(/already has 8/);
  });

  test('asks to be stopped from another session, and is unknown where others read the answer', async () => {
    const gateway = shell();
    await gateway.run(SERVER, { background });
    const pids = await pidsIn(gateway.folder, 1);
    expect((await gateway.manage({ action: 'list' }, { sessionId: 2 })).text).toMatch(/^1: .*From another session/);
    expect(gateway.planManage({ action: 'stop', id: 1 }).effects).toEqual([{ kind: 'halt' }]);
    expect(gateway.planManage({ action: 'stop', id: 1 }, { sessionId: 2 }).effects).toEqual([{ kind: 'halt-other' }]);
    for (const other of [{ audience: 'group' }, { audience: 'guest' }, { external: true }]) {
      for (const action of ['read', 'stop']) {
        const result = await gateway.manage({ action, id: 1 }, { sessionId: 2, ...other });
        expect(result).toEqual({ text: 'There is no job 1.\nThere are no jobs.', failed: true });
      }
    }
    expect(pids.filter(isAlive)).toEqual(pids);
    expect(() => gateway.manage({ action: 'stop' })).toThrow(/Give the id/);
  });
});

describe('what a command leaves running', () => {
  const recordPid = `sh -c 'echo $$ >> pids; exec sleep 600'`;
  test.each([
    [`${recordPid} &`, {}],
    [`nohup ${recordPid} > /dev/null 2>&1 &`, {}],
    [`nohup ${recordPid} > /dev/null 2>&1 &`, { background }],
    [`exec 9> lock; ${recordPid} & disown; exit`, {}],
    [`printf 'nohup %s \\46' "${recordPid.replaceAll('$', '\\$')}" > start.sh; sh start.sh`, {}],
    ...(findsStrays ? [[`(setsid ${recordPid} > /dev/null 2>&1 &)`, {}]] : []),
  ])('stays up as a job until it is stopped: %s %j', async (command, input) => {
    const { run, manage, folder, jobs } = shell();
    const { text, failed } = await run(command, input);
    expect(text).toMatch(
      input.background ? /^Started as job 1/ : /Exit code 0. What it left running stays up, as job 1/,
    );
    expect(failed).toBeFalsy();
    const pids = await pidsIn(folder, 1);
    expect(pids.filter(isAlive)).toEqual(pids);
    expect(jobs.running()).toMatchObject([{ id: 1, command }]);
    await manage({ action: 'stop', id: 1 });
    expect(pids.filter(isAlive)).toEqual([]);
  });

  test("gives the line's own exit code at once, and that of the child at its end, with all the output", async () => {
    const gateway = shell();
    const { text } = await gateway.run(`echo first; (${UNTIL_GO}; echo later; exit 7) & exit 3`);
    expect(text).toMatch(/^first\n\[Exit code 3. What it left running/);
    go(gateway);
    expect(await endOf(gateway)).toMatchObject({ status: 7, tail: 'first\nlater', isAwaited: false });
  });

  test('is not given the exit code of a script that ended long before it', async () => {
    const gateway = shell();
    await gateway.run(`sh -c '(sleep 1.5; exit 7) &'`, { background });
    expect(await endOf(gateway)).toMatchObject({ status: undefined, outcome: expect.stringMatching(/unknown/) });
  });

  test('is no job if it was waited for, and the waiting shell hides from pgrep', async (context) => {
    needs(context, findProgram(['pgrep'], process.env), 'pgrep');
    const { run, jobs, root } = shell();
    const { text } = await run(`sleep 0.01 & wait; pgrep -f ${root}/server; env | grep -c ^NODGATE_LINE`);
    expect(text).toBe('0\n[Exit code 1.]');
    expect(jobs.ofSession(1)).toEqual([]);
  });
});

describe('across a restart', () => {
  test('a job runs on with its log, and its end is reported by the new gateway', async () => {
    const first = shell();
    await first.run(`echo before; ${UNTIL_GO}; echo after; exit 4`, { background });
    const second = await restarted(first);
    await printed(second, 1, 'before\n[Running for');
    go(second);
    expect(await endOf(second)).toMatchObject({ status: 4, tail: 'before\nafter', isLate: false });
    expect(first.ended).toEqual([]);
  });

  test('an end that came meanwhile is reported with its exit code', async () => {
    const first = shell();
    await first.run(`${UNTIL_GO}; exit 5`, { background });
    const second = await restarted(first, () => {
      go(first);
      return eventually('its end', () => existsSync(join(first.root, 'jobs/1/ended')));
    });
    expect(await endOf(second)).toMatchObject({ status: 5, isLate: true, isLost: false });
  });

  test('a stop that was stored but not sent is carried out', async () => {
    const first = shell();
    await first.run(SERVER, { background });
    const pids = await pidsIn(first.folder, 1);
    await printed(first, 1, 'listening');
    first.db.run('UPDATE jobs SET stopping = ?', JSON.stringify(ON_REQUEST));
    expect((await endOf(await restarted(first))).outcome).toMatch(/^Stopped/);
    expect(pids.filter(isAlive)).toEqual([]);
  });

  test('a job whose keeper is gone, as after a reboot, is reported as lost, and no stored id is signalled', async () => {
    const first = shell();
    await first.run(`echo listening; ${UNTIL_GO}`, { background });
    await printed(first, 1, 'listening');
    const pidFile = join(first.root, 'jobs/1/pid');
    const second = await restarted(first, async () => {
      const keeper = Number(readFileSync(pidFile, 'utf8'));
      process.kill(-keeper, 'SIGKILL');
      await eventually('its end', () => !isAlive(keeper));
      go(first);
      // The id now belongs to this process, which a signal would end.
      writeFileSync(pidFile, String(process.pid));
    });
    await second.jobs.stop(1, ON_REQUEST);
    expect(second.ended).toMatchObject([{ isLost: true, tail: 'listening' }]);
  });

  test('an end that could not be passed on is not marked as reported', async () => {
    const errors = [];
    const onEnd = () => {
      throw new Error('disk full');
    };
    const first = shell({ onEnd, onError: (error) => errors.push(error) });
    await first.run('true', { background });
    await eventually('the error', () => errors.length);
    expect(await endOf(await restarted(first))).toMatchObject({ id: 1, status: 0 });
  });
});

test('only the latest ended jobs are kept, with their logs', async () => {
  const gateway = shell();
  await gateway.run('echo one', { background });
  await endOf(gateway);
  const copy = `INSERT INTO jobs (session_id, turn_id, address, command, started_at, ended_at, outcome)
    SELECT session_id, turn_id, address, command, started_at, ended_at, outcome FROM jobs WHERE id = 1`;
  for (let count = 0; count < 49; count++) gateway.db.run(copy);
  await gateway.run('echo two', { background });
  await eventually('the second end', () => gateway.ended[1]);
  expect(gateway.jobs.ofSession(1).map(({ id }) => id)).toEqual(Array.from({ length: 50 }, (_, at) => at + 2));
  expect(readdirSync(join(gateway.root, 'jobs'))).toEqual(['51']);
});
