// A keeper is a small `sh` that takes over a running process group, so that the group can outlive the gateway. The two
// talk only through a folder, which a later gateway finds again. No process id from an earlier time is ever signalled.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, existsSync, mkdirSync, openSync, readFileSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import type { Stream } from 'node:stream';
import { errorCode } from './paths.ts';
import { pause } from './pause.ts';
import type { RunningGroup } from './process.ts';
import { invocation, KEEPER } from './process-scripts.ts';

const CHECK_EVERY_MS = 500;
const STOP_EVERY_MS = 100;

export interface KeeperOptions {
  /** The words that start the keeper in a namespace, which it then keeps alive. */
  enter?: string[];
  /** The group is ended if one of these files is replaced or removed. */
  guarded?: string[];
}

export interface KeptEnd {
  at: number;
  /** As a shell gives it. Missing if the last process was not the shell or its child, since only a parent is told. */
  status: number | undefined;
  wasReplaced: boolean;
}

function stdioOf(stream: Stream & { destroyed: boolean }): Stream | 'ignore' {
  return stream.destroyed ? 'ignore' : stream;
}

export class Keeper {
  #child: ChildProcess | undefined;

  /** For a keeper that was started earlier, perhaps by another gateway. */
  constructor(readonly folder: string) {}

  /** If the keeper cannot start, the group's watcher still ends the group. */
  static start(folder: string, running: RunningGroup, { enter = [], guarded = [] }: KeeperOptions): Keeper {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const { args, env } = invocation('job-keeper', KEEPER, [String(running.group), running.mark, ...guarded]);
    const [program = '', ...words] = [...enter, 'sh', ...args];
    const keeper = new Keeper(folder);
    const forget = (): void => {
      keeper.#child = undefined;
    };
    keeper.#child = spawn(program, words, {
      cwd: folder,
      env: { PATH: process.env.PATH, ...env },
      detached: true,
      stdio: [running.output, running.watcher, running.status].map(stdioOf),
    });
    keeper.#child.on('error', forget).on('exit', forget).unref();
    return keeper;
  }

  /** It means something only while the keeper is alive. */
  get pid(): number {
    return Number(this.#read('pid'));
  }

  get isAlive(): boolean {
    return this.#child !== undefined || (!existsSync(join(this.folder, 'ended')) && this.#send(''));
  }

  /** Resolves when the keeper has gone, or when `signal` aborts. */
  async gone(signal: AbortSignal): Promise<void> {
    if (this.#child) await once(this.#child, 'exit', { signal }).catch(() => {});
    while (!signal.aborted && this.isAlive) await pause(CHECK_EVERY_MS, signal);
  }

  /** Asks it to end the group. One that was only just started may not be listening yet. */
  stop(): void {
    if (!this.#send('stop\n') && this.#child) setTimeout(() => this.stop(), STOP_EVERY_MS).unref();
  }

  /** Nothing while it runs, or if it was killed itself, as by a power cut. */
  end(): KeptEnd | undefined {
    const at = statSync(join(this.folder, 'ended'), { throwIfNoEntry: false })?.mtimeMs;
    if (at === undefined) return undefined;
    const status = /^\d+/.exec(this.#read('status').toString());
    return {
      at: Math.round(at),
      status: status ? Number(status[0]) : undefined,
      wasReplaced: existsSync(join(this.folder, 'replaced')),
    };
  }

  /** At most the last `maxBytes` of the output. `isWhole` is false if something came before them. */
  log(maxBytes: number): { bytes: Buffer; isWhole: boolean } {
    const [old, latest] = [this.#read('log.old'), this.#read('log')];
    const bytes = Buffer.concat([old, latest]);
    return { bytes: bytes.subarray(-maxBytes), isWhole: old.length === 0 && bytes.length <= maxBytes };
  }

  #read(name: string): Buffer {
    try {
      return readFileSync(join(this.folder, name));
    } catch {
      return Buffer.alloc(0);
    }
  }

  /** A named pipe can be opened this way only while it has a reader. */
  #send(line: string): boolean {
    try {
      const pipe = openSync(join(this.folder, 'control'), constants.O_WRONLY | constants.O_NONBLOCK);
      try {
        writeSync(pipe, line);
      } finally {
        closeSync(pipe);
      }
      return true;
    } catch (error) {
      // With too many files open, it cannot be told. That must not count as the job's end.
      return !line && ['EMFILE', 'ENFILE'].includes(errorCode(error) ?? '');
    }
  }
}
