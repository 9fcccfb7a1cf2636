import { type FSWatcher, watch } from 'node:fs';
import { basename, dirname } from 'node:path';
import { realPath } from '../system/paths.ts';

/** Editors save in several steps, and this much quiet means that they are done. */
const SETTLE_MS = 150;

/** Calls back once the files have changed and then stayed unchanged for a moment. It never keeps the process alive. */
export class FileWatcher {
  #watchers: FSWatcher[] = [];
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly paths: readonly string[],
    private readonly onSettled: () => void,
  ) {
    this.#arm();
  }

  touch(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#arm();
      this.onSettled();
    }, SETTLE_MS).unref();
  }

  close(): void {
    clearTimeout(this.#timer);
    for (const watcher of this.#watchers.splice(0)) watcher.close();
  }

  /** Folders are watched because a save often replaces the file. Links are followed anew each time. */
  #arm(): void {
    this.close();
    for (const path of this.paths) {
      try {
        for (const file of new Set([path, realPath(path, '.')])) this.#watchers.push(this.#watch(file));
      } catch {
        // A dangling link, or no watches left in the system. The store still looks at the file before each use.
      }
    }
  }

  #watch(file: string): FSWatcher {
    return watch(dirname(file), { persistent: false }, (_, name) => {
      if (!name || name === basename(file)) this.touch();
    }).on('error', () => this.touch());
  }
}
