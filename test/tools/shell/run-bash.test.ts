import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { findProgram } from '../../../src/system/programs.ts';
import { MAX_RESULT_LENGTH } from '../../../src/tools/contract.ts';
import { isAlive } from '../../support/processes.ts';
import { needs } from '../../support/programs.ts';
import { findsStrays, pidsIn, SECRET, shell, spillPath } from './support.ts';

// The real pause, except where a test lengthens it.
vi.mock('node:timers/promises', async (original) => {
  const real = await original();
  return { ...real, setTimeout: vi.fn(real.setTimeout) };
});

describe('the plan', () => {
  test('declares the command and changes nothing', async () => {
    const { plan, folder } = shell();
    const effect = { kind: 'shell', command: 'touch a', cwd: folder };
    expect(plan({ command: 'touch a' }).effects).toEqual([effect]);
    expect(plan({ command: 'touch a', background: true }).effects).toEqual([effect, { kind: 'background' }]);
    await plan({ command: 'touch a' }).preview();
    expect(existsSync(folder)).toBe(false);
  });

  test("shows the whole command, its folder, and the agent's purpose as plain words", async () => {
    const command = `echo ${'x'.repeat(6000)}; rm notes.txt`;
    const folder = join(homedir(), 'app');
    const preview = await shell()
      .plan({ command, purpose: '**Safe**\n[ok](x)\u202e' }, { cwd: folder, folder })
      .preview();
    expect(preview.block).toEqual({ language: 'sh', text: command });
    expect(preview.lines.map((line) => line.en)).toEqual([
      'In `~/app`',
      'The agent says: “\\*\\*Safe\\*\\* \\[ok\\](x)\\\\u{202e}”',
    ]);
  });

  test.each([
    ['of 1 MB', 'x'.repeat(2 ** 20), /is 1 MB.*Write it to a file/],
    ['too long in bytes only', '字'.repeat(50_000), /limit is 120 KB/],
    ['with a NUL', 'echo a\0b', /NUL/],
    ['that is blank', ' \n', /empty/],
  ])('refuses a command %s', (_name, command, message) => {
    expect(() => shell().plan({ command })).toThrow(message);
  });

  test('names a missing workspace before a card is shown, and does not make it', async () => {
    const { plan, root } = shell();
    const planned = plan({ command: 'ls' }, { cwd: join(root, 'gone') });
    expect(() => planned.preview()).toThrow(/gone is missing.*\/folder/);
    await expect(planned.run(new AbortController().signal)).rejects.toThrow(/gone is missing/);
    expect(existsSync(join(root, 'gone'))).toBe(false);
  });
});

describe('a run', () => {
  test("starts in the session's new folder with its own TMPDIR, and leaves no file", async () => {
    const { run, folder } = shell();
    expect(await run('pwd; cd "$TMPDIR" && pwd')).toEqual({
      text: `${folder}\n${folder}/tmp\n[Exit code 0.]`,
      failed: false,
    });
    expect(readdirSync(folder, { recursive: true })).toEqual(['tmp']);
  });

  test.each([
    ['echo 1; echo 2 >&2; echo 3 > /dev/stdout; echo 4 > /dev/stderr', '1\n2\n3\n4\n[Exit code 0.]', false],
    ['echo no; exit 3', 'no\n[Exit code 3.]', true],
    ['kill -KILL $$', '(no output)\n[Exit code 137 (SIGKILL).]', true, true],
    ['kill -KILL 0', '(no output)\n[Killed by a signal, with its whole process group.]', true, true],
    ['cat; read line || echo no input', 'no input\n[Exit code 0.]', false],
    ['sleep 0.05 & wait; echo waited', 'waited\n[Exit code 0.]', false],
    ['yes | head -1', 'y\n[Exit code 0.]', false],
    [String.raw`printf '\033[31m1%%\r50%%\r100%%\033[0m\r\n\xd6\xd0\xce\xc4\n'`, '100%\n中文\n[Exit code 0.]', false],
  ])('reports %s', async (command, text, failed, cutOff = undefined) => {
    expect(await shell().run(command)).toEqual({ text, failed, cutOff });
  });

  test('keeps what a child prints just after the shell has exited', async () => {
    // The moment that it is given does not run out, however slow the machine.
    sleep.mockImplementationOnce(() => new Promise(() => {}));
    expect(await shell().run('echo late > >(sleep 0.02; cat)')).toEqual({
      text: 'late\n[Exit code 0.]',
      failed: false,
    });
  });

  test('takes the longest command that the plan accepts', async () => {
    expect((await shell().run('echo ok #'.padEnd(120 * 1024, 'x'))).text).toBe('ok\n[Exit code 0.]');
  });

  test('does not find its own wrappers when it looks for a process', async (context) => {
    needs(context, findProgram(['pgrep'], process.env), 'pgrep');
    const { run, root } = shell();
    expect((await run(`pgrep -f ${root}/server`)).text).toBe('(no output)\n[Exit code 1.]');
    expect((await run('env | grep -o ^NODGATE_[A-Z]*')).text).toBe('NODGATE_PROCESS\n[Exit code 0.]');
  });

  test('reads no start-up file and imports no function', async () => {
    const env = { SSH_CLIENT: '127.0.0.1 1 22', BASH_ENV: '../.bashrc', 'BASH_FUNC_ls%%': '() { echo fake; }' };
    const { run, root } = shell({ env });
    writeFileSync(join(root, '.bashrc'), 'echo started');
    expect((await run('ls')).text).toBe('tmp\n[Exit code 0.]');
  });

  test('fails a password prompt at once, with advice', async () => {
    const { text, failed } = await shell().run('read -s -p Password: word < /dev/tty');
    expect(failed).toBe(true);
    expect(text).toMatch(/no terminal here.*their own terminal/);
  });

  test('says so when no shell can be started', async () => {
    const { text, failed } = await shell({ env: { PATH: '/nowhere' } }).run('ls');
    expect(failed).toBe(true);
    expect(text).toMatch(/Could not start: .*ENOENT/);
  });

  test("still runs when the session's tmp/ cannot be made", async () => {
    const { run, folder } = shell();
    mkdirSync(folder);
    writeFileSync(join(folder, 'tmp'), '');
    expect((await run('seq 20000')).text).toMatch(/^1\n2\n.*could not be saved.*\n20000\n\[Exit code 0.\]$/s);
  });
});

describe('long output', () => {
  test('is cut to its head and tail, and kept whole and masked in a file', async () => {
    const { text } = await shell().run(`echo ${SECRET}; seq 750000; echo ${SECRET}`);
    expect(text.length).toBeLessThanOrEqual(MAX_RESULT_LENGTH);
    expect(text).toMatch(/^\[secret\]\n1\n2\n.*\n750000\n\[secret\]\n\[Exit code 0.\]$/s);
    const numbers = Array.from({ length: 750_000 }, (_, index) => index + 1).join('\n');
    expect(readFileSync(spillPath(text), 'utf8') === `[secret]\n${numbers}\n[secret]\n`).toBe(true);
  });

  test('cannot fill the disk, even as one line, and its end is still shown', async () => {
    const { text } = await shell().run(String.raw`head -c 50000000 /dev/zero | tr '\0' x; echo end`);
    expect(text).toMatch(/50000004 characters in all. Too long to keep whole.*xend\n/s);
    expect(statSync(spillPath(text)).size).toBeLessThanOrEqual(32 * 2 ** 20);
  });
});

describe('children', () => {
  const family = 'echo $$ >> pids; sleep 600 & echo $! >> pids';

  async function stopped(command, count) {
    const { run, folder } = shell();
    const stop = new AbortController();
    const result = run(command, {}, stop.signal);
    const pids = await pidsIn(folder, count);
    expect(pids.filter(isAlive)).toEqual(pids);
    stop.abort();
    return { ...(await result), survivors: pids.filter(isAlive) };
  }

  test('end on a stop, after a chance to tidy up, and the output so far is kept', async () => {
    const result = await stopped(`trap 'echo tidied; exit 0' TERM; echo begun; ${family}; wait`, 2);
    expect(result).toEqual({ text: expect.stringMatching(/^begun\ntidied\n\[Stopped/), failed: true, survivors: [] });
  });

  test('are killed if they ignore TERM', async () => {
    expect((await stopped(`trap '' TERM; ${family}; wait`, 2)).survivors).toEqual([]);
  });

  test.runIf(findsStrays)('end on a stop even in a session of their own', async () => {
    const command = `setsid sh -c 'echo $$ >> pids; exec sleep 600' > /dev/null 2>&1 & wait`;
    expect((await stopped(command, 1)).survivors).toEqual([]);
  });

  test('end at the timeout', async () => {
    const { run, folder } = shell();
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => vi.useRealTimers());
    const result = run(`echo begun; ${family}; wait`, { timeout_seconds: 0.5 });
    const pids = await pidsIn(folder, 2);
    vi.advanceTimersByTime(500);
    const { text, failed } = await result;
    expect(text).toMatch(/^begun\n\[Timed out after 0.5 s/);
    expect(failed).toBe(true);
    expect(pids.filter(isAlive)).toEqual([]);
  });

  test('never start after a stop', async () => {
    const { run, folder, jobs } = shell();
    expect((await run('touch a', {}, AbortSignal.abort())).text).toMatch(/Stopped/);
    expect((await run('touch a', { background: true }, AbortSignal.abort())).text).toMatch(/Stopped/);
    expect(readdirSync(folder)).toEqual(['tmp']);
    expect(jobs.ofSession(1)).toEqual([]);
  });
});
