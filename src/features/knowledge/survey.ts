// Finds the new and renamed files in the added folders. A folder is listed again only if it, or one below it, has changed.
import { isFolder } from '../../system/paths.ts';
import { stampOf } from '../../system/stamp.ts';
import { timeSlicer } from '../../system/time-slicer.ts';
import type { Folder } from './folders.ts';
import type { Imports } from './imports.ts';
import type { Library } from './library.ts';
import { filesIn, type Listing } from './reading.ts';

interface Dependencies {
  library: Library;
  imports: Imports;
  barred(): (path: string) => boolean;
}

export class Survey {
  /** The last listing of each added folder, since the start. */
  readonly #listings = new Map<string, Omit<Listing, 'found'>>();

  constructor(
    private readonly deps: Dependencies,
    private readonly signal: AbortSignal,
  ) {}

  /** Marks what has to be read. Returns the folders that are missing, or too large to list in full. */
  async look(folders: Folder[]): Promise<string[]> {
    const { imports, barred } = this.deps;
    const isBarred = barred();
    const unseen: string[] = [];
    for (const { path } of folders) {
      if (isBarred(path) || imports.holds(path)) continue;
      const isThere = isFolder(path);
      if (isThere && (await this.#hasChanged(path))) this.#take(path, await filesIn(path, isBarred, this.signal));
      // Its documents are dropped, so it has to be listed if it comes back.
      if (!isThere) this.#listings.delete(path);
      if (!this.#listings.get(path)?.isWhole) unseen.push(path);
    }
    return unseen;
  }

  async #hasChanged(root: string): Promise<boolean> {
    const listing = this.#listings.get(root);
    if (!listing?.folders.length) return true;
    const breathe = timeSlicer(this.signal);
    for (const { path, stamp } of listing.folders) {
      if (stamp === undefined || stampOf([path]) !== stamp) return true;
      await breathe();
    }
    return false;
  }

  #take(root: string, { found, ...listing }: Listing): void {
    this.signal.throwIfAborted();
    const files = found.filter(({ state }) => state === 'waiting').map(({ path }) => path);
    this.deps.library.catchUp(root, files);
    this.#listings.set(root, listing);
  }
}
