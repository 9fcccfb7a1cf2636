// A child runs in a process group of its own, which a watcher ends when its pipe from the gateway closes.
// A stop and the gateway's death, even by kill -9, are therefore one and the same path.
import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { Duplex, type Readable, type Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { ENDED_CHILDREN, LEADER, PIPED_STDIN, SEPARATE_STDOUT, WATCHER } from './process-scripts.ts';

/** The output normally closes right after the program exits. If it takes longer than this, a child holds it. */
const CLOSING_MS = 100;

export interface ProcessOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Its standard input: the content, or an open file. Without this it has none. */
  input?: string | Buffer | number;
  /** Ends the program and its children. */
  signal: AbortSignal;
  /** Standard output and standard error, in the order written. */
  onOutput(chunk: Buffer): void;
  /** Takes the standard output, to read to its end or destroy. `onOutput` then gets only standard error. */
  read?(stdout: Readable): void;
  /** For a program that is talked to while it runs, in place of `input` and `read`. */
  interact?(stdin: Writable, stdout: Readable): void;
  /** Is given the process from which the program and its children descend. */
  onStart?(pid: number): void;
}

export interface ProcessResult {
  /** As a shell gives it: 128 plus the signal's number, if one killed it. Missing if the whole group was killed. */
  status: number | undefined;
  /** `signal` aborted before the program exited. */
  interrupted: boolean;
  /** It exited while children of its own were running, and they were ended. */
  leftChildren: boolean;
}

/**
 * Runs a program with no terminal, and resolves once it and its children are gone.
 *
 * Two things can outlive it. One is a true daemon, which has left the group and closed its output by the time the
 * program exits by itself, as after `pm2 start`. The other is a child that the watcher cannot find or signal: one
 * of another user, or one that left the group and either cleared its environment or runs where there is no /proc.
 */
export async function runProcess(argv: readonly string[], options: ProcessOptions): Promise<ProcessResult> {
  const { input, read, interact } = options;
  const isApart = !!(read ?? interact);
  const wrapper = isApart ? SEPARATE_STDOUT : input !== undefined && PIPED_STDIN;
  const source = typeof input === 'number' ? input : wrapper ? 'pipe' : 'ignore';
  const mark = randomUUID();
  const watching = invocation('group-watcher', WATCHER, [mark]);
  const leading = invocation('group-leader', LEADER, wrapper ? ['sh', '-c', wrapper, 'sh', ...argv] : argv);
  const watcher = spawn('sh', watching.args, {
    cwd: '/',
    env: { PATH: process.env.PATH, ...watching.env },
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  await once(watcher, 'spawn');
  // Writing fails only if the watcher was killed, which its exit reports.
  watcher.stdin.on('error', () => {});
  try {
    if (options.signal.aborted) return { status: undefined, interrupted: true, leftChildren: false };
    const leader = spawn('sh', leading.args, {
      cwd: options.cwd,
      env: { ...options.env, ...leading.env, NODGATE_PROCESS: mark },
      // A new session, which has no terminal that a password prompt could wait on.
      detached: true,
      stdio: [source, 'pipe', 'ignore', watcher.stdin, 'pipe', isApart ? 'pipe' : 'ignore'],
    });
    await once(leader, 'spawn');
    if (leader.pid) options.onStart?.(leader.pid);
    // A program need not read its input.
    const [stdin, stdout] = [leader.stdin?.on('error', () => {}), leader.stdio.at(5)];
    if (stdout instanceof Duplex) read?.(stdout);
    if (interact && stdin && stdout instanceof Duplex) interact(stdin, stdout);
    else stdin?.end(input);
    return await supervise(leader, watcher, options);
  } finally {
    watcher.stdin.destroy();
  }
}

/**
 * Hands `sh` a script and its arguments through the environment, which the script then clears. On the command line
 * they would be found by `pgrep -f server` and killed by `pkill -f sleep`.
 */
function invocation(name: string, script: string, args: readonly string[]): { args: string[]; env: NodeJS.ProcessEnv } {
  const values = Object.fromEntries(args.map((value, index) => [`NODGATE_ARG_${index}`, value]));
  const names = Object.keys(values);
  const prelude = `set -- ${names.map((key) => `"$${key}"`).join(' ')}; unset NODGATE_SCRIPT ${names.join(' ')}`;
  return { args: ['-c', 'eval "$NODGATE_SCRIPT"', name], env: { ...values, NODGATE_SCRIPT: `${prelude}\n${script}` } };
}

async function supervise(leader: ChildProcess, watcher: ChildProcess, options: ProcessOptions): Promise<ProcessResult> {
  const { signal } = options;
  const stop = (): void => void watcher.stdin?.destroy();
  const swept = once(watcher, 'exit').then(([code, killedBy]) => {
    if (killedBy) killUnwatched(leader);
    return code === ENDED_CHILDREN;
  });
  const closed = once(leader, 'close');
  leader.stdout?.on('data', (chunk) => {
    options.onOutput(chunk);
    // One chunk for each round of the event loop, so that a flood cannot hold up other chats, or its own stop.
    leader.stdout?.pause();
    setImmediate(() => leader.stdout?.resume());
  });
  signal.addEventListener('abort', stop);
  if (signal.aborted) stop();

  const status = await statusOf(leader);
  signal.removeEventListener('abort', stop);
  const interrupted = signal.aborted;
  if (!interrupted) {
    await Promise.race([closed, sleep(CLOSING_MS, undefined, { ref: false })]);
    watcher.stdin?.end('exited\n');
  }
  await closed;
  return { status, interrupted, leftChildren: (await swept) && !interrupted };
}

function statusOf(leader: ChildProcess): Promise<number | undefined> {
  return new Promise((resolve) => {
    leader.stdio[4]?.on('data', (line) => resolve(Number(String(line)))).on('close', () => resolve(undefined));
  });
}

/** Someone has killed the watcher, and the group must not run on without one. */
function killUnwatched(leader: ChildProcess): void {
  try {
    if (leader.pid) process.kill(-leader.pid, 'SIGKILL');
  } catch {
    // It has ended already.
  }
}
