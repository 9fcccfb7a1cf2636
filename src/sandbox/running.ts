// The sandboxed commands that are running now.
import { entryOf } from '../approval/shell/disk.ts';
import type { SandboxOrder } from '../tools/contract.ts';
import { replaced, type StopReason } from '../tools/shell/job.ts';

const CHECK_EVERY_MS = 250;

export interface RunningCommand {
  order: SandboxOrder;
  /** The files and folders that its sandbox has mounted read-only or hidden, inside what it may write. */
  guarded: string[];
  /** Resolves when the command has ended. */
  stop(reason: StopReason): Promise<void>;
  /** Stops looking after it. */
  end(): Promise<unknown>;
}

/** Calls back with the first of these paths that is replaced or removed, until `signal` aborts. */
export function watchReplacing(paths: string[], onReplaced: (path: string) => void, signal: AbortSignal): void {
  const identity = (path: string): number | undefined => entryOf(path)?.ino;
  const known = paths.map(identity);
  const timer = setInterval(() => {
    const path = paths.find((each, index) => identity(each) !== known[index]);
    if (path) onReplaced(path);
  }, CHECK_EVERY_MS).unref();
  signal.addEventListener('abort', () => clearInterval(timer));
}

export class RunningSandboxes {
  readonly commands = new Set<RunningCommand>();

  /** Call before the gateway itself replaces these files. */
  async stopGuarding(paths: string[]): Promise<void> {
    const stopping = [...this.commands].map((command) => {
      const path = paths.find((each) => command.guarded.includes(each));
      return path && command.stop(replaced(path));
    });
    await Promise.all(stopping);
  }
}
