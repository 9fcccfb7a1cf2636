// Tells the owners, once, when another build has taken the place of the running one.
import { dirname, resolve } from 'node:path';
import { FileWatcher } from '../config/watcher.ts';
import { joined, verbatim } from '../i18n/text.ts';
import { buildState, ENTRY, RESTART_NEEDED } from '../system/build.ts';
import { packagePath } from '../system/package.ts';
import type { Core } from './core.ts';
import { tellOwners } from './people.ts';

type Dependencies = Pick<Core, 'people' | 'outbox' | 'log' | 'announce'>;

export class BuildWatch {
  // An installer may remove any of the folders above the entry, and a watch ends with its folder.
  readonly #watcher = new FileWatcher([ENTRY, dirname(ENTRY), packagePath('dist'), resolve(packagePath())], () =>
    this.check(),
  );
  #told = false;

  constructor(private readonly deps: Dependencies) {}

  check(): void {
    if (this.#told || buildState() !== 'replaced') return;
    try {
      tellOwners(this.deps, joined([verbatim('⚠️'), RESTART_NEEDED], ' '));
      this.#told = true;
      this.deps.announce(RESTART_NEEDED);
    } catch (error) {
      this.deps.log.warn({ err: error }, 'the owners could not be told to restart');
    }
  }

  close(): void {
    this.#watcher.close();
  }
}
