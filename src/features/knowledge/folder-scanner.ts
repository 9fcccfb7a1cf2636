// Finds the new and renamed files in the added folders. A folder is listed again only if it, or one below it, has changed.
import { isFolder } from '../../system/paths.ts';
import { stampOf } from '../../system/stamp.ts';
import { yieldIfDue } from '../../system/time-slicer.ts';
import type { DocumentStore } from './document-store.ts';
import { type FolderListing, listFolder } from './files.ts';
import type { Folder } from './folders.ts';
import type { Imports } from './imports.ts';

interface Dependencies {
  store: DocumentStore;
  imports: Imports;
  blockedPaths(): (path: string) => boolean;
}

export class FolderScanner {
  /** The last listing of each added folder, since the start. */
  readonly #listings = new Map<string, Omit<FolderListing, 'found'>>();

  constructor(
    private readonly deps: Dependencies,
    private readonly signal: AbortSignal,
  ) {}

  /** Marks the files that have to be read. Returns the folders that are missing, or too large to list in full. */
  async scan(folders: Folder[]): Promise<string[]> {
    const { imports, blockedPaths } = this.deps;
    const isBlocked = blockedPaths();
    const incompleteFolders: string[] = [];
    for (const { path } of folders) {
      if (isBlocked(path) || imports.isPending(path)) continue;
      const exists = isFolder(path);
      if (exists && (await this.#hasChanged(path)))
        this.#applyListing(path, await listFolder(path, isBlocked, this.signal));
      // Its documents are dropped, so it has to be listed if it comes back.
      if (!exists) this.#listings.delete(path);
      if (!this.#listings.get(path)?.isComplete) incompleteFolders.push(path);
    }
    return incompleteFolders;
  }

  async #hasChanged(root: string): Promise<boolean> {
    const listing = this.#listings.get(root);
    if (!listing?.folders.length) return true;
    for (const { path, stamp } of listing.folders) {
      if (stamp === undefined || stampOf([path]) !== stamp) return true;
      await yieldIfDue(this.signal);
    }
    return false;
  }

  #applyListing(root: string, { found, ...listing }: FolderListing): void {
    this.signal.throwIfAborted();
    const files = found.filter(({ state }) => state === 'waiting').map(({ path }) => path);
    this.deps.store.syncFolder(root, files);
    this.#listings.set(root, listing);
  }
}
