// Nothing watches the files. Each search checks them for changes, so that outdated text is never cited.
import { pause } from '../../system/pause.ts';
import type { Document, DocumentStore, Hit } from './document-store.ts';
import { stampOf } from './files.ts';
import type { Indexer } from './indexer.ts';

/** Besides its hits, each search checks this many documents for changes, in rotation. */
const CHECKED_PER_SEARCH = 2000;
const MAX_WAIT_MS = 5000;

export interface SearchResult {
  hits: Hit[];
  /** A new or changed document is still being read, and was left out. */
  stillIndexing: boolean;
  /** Added folders that are missing, or too large to list in full. */
  incompleteFolders: string[];
}

/** The result of `work`, or undefined if the deadline or an abort comes first. The work is not cancelled. */
async function withDeadline<Result>(
  deadline: number,
  work: Promise<Result>,
  signal: AbortSignal | undefined,
): Promise<Result | undefined> {
  const done = new AbortController();
  signal?.addEventListener('abort', () => done.abort(), { signal: done.signal });
  const timeout = pause(Math.max(0, deadline - Date.now()), done.signal).then(() => undefined);
  return Promise.race([work, timeout]).finally(() => done.abort());
}

export class Searcher {
  #checkedUpTo = 0;

  constructor(
    private readonly store: DocumentStore,
    private readonly indexer: Indexer,
    private readonly blockedPaths: () => (path: string) => boolean,
  ) {}

  async find(query: string, limit: number, signal?: AbortSignal): Promise<SearchResult> {
    const deadline = Date.now() + MAX_WAIT_MS;
    const incompleteFolders = await withDeadline(deadline, this.indexer.lookForNewFiles(), signal);
    let hits = this.#search(query, limit);
    this.store.markChanged([...hits.map(({ document }) => document), ...this.#nextToCheck()]);
    if (this.store.first('stale')) {
      await withDeadline(deadline, this.indexer.refreshed(), signal);
      hits = this.#search(query, limit).filter(({ document }) => stampOf(document.path) === document.stamp);
    }
    return {
      hits,
      stillIndexing: !incompleteFolders || !!this.store.first('stale'),
      incompleteFolders: incompleteFolders ?? [],
    };
  }

  /** Checks the paths again, because a deny rule may have been added since the import. */
  #search(query: string, limit: number): Hit[] {
    const isBlocked = this.blockedPaths();
    return this.store.search(query, limit, (path) => !isBlocked(path));
  }

  #nextToCheck(): Document[] {
    const documents = this.store.readyAfter(this.#checkedUpTo, CHECKED_PER_SEARCH);
    this.#checkedUpTo = documents[CHECKED_PER_SEARCH - 1]?.id ?? 0;
    return documents;
  }
}
