// A child runs in a process group of its own, which a watcher ends when its pipe from the gateway closes.
// A stop and the gateway's death, even by kill -9, are therefore one and the same path.
import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { Duplex, type Readable, type Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { ENDED_CHILDREN, invocation, leaderScript, PIPED_STDIN, SEPARATE_STDOUT, WATCHER } from './process-scripts.ts';

/** The output normally closes right after the program exits. If it takes longer than this, a child holds it. */
const CLOSING_MS = 100;

/** A process group and the gateway's connections to it, to be given to a `Keeper`. */
export interface RunningGroup {
  group: number;
  /** The value of NODGATE_PROCESS in its environment. */
  mark: string;
  output: Readable;
  status: Readable;
  watcher: Writable;
}

/** Lets processes outlive `runProcess`. */
export interface Handover {
  /** Otherwise it happens only if the program exits by itself, and leaves children. */
  atOnce: boolean;
  /** The program may write a status to descriptor 4 and then wait for its children. That counts as its exit. */
  reportsEarly: boolean;
  /** Must start a keeper before it returns. If it throws, the processes are ended. */
  to(running: RunningGroup): void;
}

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
  handover?: Handover;
}

export interface ProcessResult {
  /** As a shell gives it: 128 plus the signal's number, if one killed it. Missing if the whole group was killed, or handed over at once. */
  status: number | undefined;
  /** `signal` aborted before the program exited. */
  interrupted: boolean;
  /** It exited while children of its own were running, and they were ended. */
  leftChildren: boolean;
}

/**
 * Runs a program with no terminal, and resolves once it and its children are gone or handed over.
 *
 * Two more things can outlive it. One is a true daemon, which has left the group and closed its output by the time the
 * program exits by itself, as after `pm2 start`. The other is a child that the watcher cannot find or signal: one
 * of another user, or one that left the group and either cleared its environment or runs where there is no /proc.
 */
export async function runProcess(argv: readonly string[], options: ProcessOptions): Promise<ProcessResult> {
  const { input, read, interact, handover } = options;
  const isApart = !!(read ?? interact);
  const wrapper = isApart ? SEPARATE_STDOUT : input !== undefined && PIPED_STDIN;
  const source = typeof input === 'number' ? input : wrapper ? 'pipe' : 'ignore';
  const mark = randomUUID();
  const watching = invocation('group-watcher', WATCHER, [mark]);
  const script = leaderScript(handover?.reportsEarly === true);
  const leading = invocation('group-leader', script, wrapper ? ['sh', '-c', wrapper, 'sh', ...argv] : argv);
  const watcher = spawn('sh', watching.args, {
    cwd: '/',
    env: { PATH: process.env.PATH, ...watching.env },
    detached: true,
    stdio: ['pipe', handover ? 'pipe' : 'ignore', 'ignore'],
  });
  await once(watcher, 'spawn');
  // Writing fails only if the watcher was killed, which its exit reports.
  watcher.stdin?.on('error', () => {});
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
    return await supervise({ leader, watcher, mark }, options);
  } finally {
    watcher.stdin?.destroy();
    watcher.stdout?.destroy();
  }
}

interface Started {
  leader: ChildProcess;
  watcher: ChildProcess;
  mark: string;
}

async function supervise(started: Started, { signal, handover, onOutput }: ProcessOptions): Promise<ProcessResult> {
  const { leader, watcher } = started;
  if (handover?.atOnce && !signal.aborted) return handOver(started, handover, undefined);
  const stop = (): void => void watcher.stdin?.destroy();
  const swept = once(watcher, 'exit').then(([code, killedBy]) => {
    if (killedBy) killUnwatched(leader);
    return code === ENDED_CHILDREN;
  });
  const outputClosed = new Promise((resolve) => leader.stdout?.on('close', resolve));
  const closed = once(leader, 'close');
  leader.stdout?.on('data', (chunk) => {
    onOutput(chunk);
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
    await Promise.race([outputClosed, sleep(CLOSING_MS, undefined, { ref: false })]);
    if (handover && status !== undefined && (await hasLeftovers(watcher)) && !signal.aborted)
      return handOver(started, handover, status);
    watcher.stdin?.end('exited\n');
  }
  // A daemon may have inherited it.
  leader.stdio[4]?.destroy();
  await closed;
  return { status, interrupted, leftChildren: (await swept) && !interrupted };
}

function statusOf(leader: ChildProcess): Promise<number | undefined> {
  const stream = leader.stdio[4];
  return new Promise((resolve) => {
    stream?.once('data', (line) => resolve(Number.parseInt(String(line), 10)));
    stream?.once('close', () => resolve(undefined));
  });
}

function hasLeftovers({ stdin, stdout }: ChildProcess): Promise<boolean> {
  stdin?.write('check\n');
  return new Promise((resolve) => {
    if (!stdout || stdout.destroyed) resolve(false);
    stdout?.once('data', () => resolve(true)).once('close', () => resolve(false));
  });
}

/** All in one go, so that no output is read here that the keeper should get. */
function handOver({ leader, watcher, mark }: Started, { to }: Handover, exitStatus: number | undefined): ProcessResult {
  const [output, status] = [leader.stdout, leader.stdio[4]];
  if (!leader.pid || !output || !(status instanceof Duplex) || !watcher.stdin) throw new Error('It has no pipes.');
  try {
    while (output.readableLength > 0) output.read();
    to({ group: leader.pid, mark, output, status, watcher: watcher.stdin });
    return { status: exitStatus, interrupted: false, leftChildren: false };
  } finally {
    output.destroy();
    status.destroy();
    leader.unref();
  }
}

/** Someone has killed the watcher, and the group must not run on without one. */
function killUnwatched(leader: ChildProcess): void {
  try {
    if (leader.pid) process.kill(-leader.pid, 'SIGKILL');
  } catch {
    // It has ended already.
  }
}
