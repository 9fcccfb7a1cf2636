// The sandboxed commands that are running now.
import { entryOf } from '../approval/shell/disk.ts';
import type { SandboxOrder } from '../tools/contract.ts';

const CHECK_EVERY_MS = 250;

export interface RunningCommand {
  order: SandboxOrder;
  /** The files and folders that its sandbox has mounted read-only or hidden, inside what it may write. */
  guarded: string[];
  /** `why` is for the model. Resolves when the command has ended. */
  stop(why: string): Promise<unknown>;
}

/** A mount belongs to one file. When a program outside replaces that file, as an editor does, the new one is open. */
export function replacedOutcome(path: string): string {
  return `Stopped, because ${path} was replaced, and a running sandbox cannot protect the new one. Start it again if it is still needed.`;
}

/** Calls back with the first of these paths that is replaced or removed. Returns the way to stop watching. */
export function watchReplacing(paths: string[], onReplaced: (path: string) => void): () => void {
  const identity = (path: string): number | undefined => entryOf(path)?.ino;
  const known = paths.map(identity);
  const timer = setInterval(() => {
    const replaced = paths.find((path, index) => identity(path) !== known[index]);
    if (replaced) onReplaced(replaced);
  }, CHECK_EVERY_MS).unref();
  return () => clearInterval(timer);
}

export class RunningSandboxes {
  readonly commands = new Set<RunningCommand>();

  /** Call before the gateway itself replaces these files. */
  async stopGuarding(paths: string[]): Promise<void> {
    const stopping = [...this.commands].map(({ guarded, stop }) => {
      const path = paths.find((each) => guarded.includes(each));
      return path && stop(replacedOutcome(path));
    });
    await Promise.all(stopping);
  }
}
