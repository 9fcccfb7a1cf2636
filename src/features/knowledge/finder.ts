// A search is also when files are looked at: nothing watches them, and nothing outdated is ever cited.
import { pause } from '../../system/pause.ts';
import type { Indexer } from './indexer.ts';
import type { Document, Hit, Library } from './library.ts';
import { stampOf } from './reading.ts';

/** Beside those that it finds, each search looks at this many documents, in turn. */
const CHECKED_PER_SEARCH = 2000;
const PATIENCE_MS = 5000;

export interface Findings {
  hits: Hit[];
  /** A new or changed document is still being read, and was left out. */
  behind: boolean;
  /** Added folders that are missing, or too large to list in full. */
  unseen: string[];
}

/** What `work` gives, or undefined if the deadline or an abort comes first. The work goes on. */
async function until<Result>(
  deadline: number,
  work: Promise<Result>,
  signal: AbortSignal | undefined,
): Promise<Result | undefined> {
  const over = new AbortController();
  signal?.addEventListener('abort', () => over.abort(), { signal: over.signal });
  const late = pause(Math.max(0, deadline - Date.now()), over.signal).then(() => undefined);
  return Promise.race([work, late]).finally(() => over.abort());
}

export class Finder {
  #checkedUpTo = 0;

  constructor(
    private readonly library: Library,
    private readonly indexer: Indexer,
    private readonly barred: () => (path: string) => boolean,
  ) {}

  async find(query: string, limit: number, signal?: AbortSignal): Promise<Findings> {
    const deadline = Date.now() + PATIENCE_MS;
    const unseen = await until(deadline, this.indexer.lookForNewFiles(), signal);
    let hits = this.#search(query, limit);
    this.library.markChanged([...hits.map(({ document }) => document), ...this.#nextToCheck()]);
    if (this.library.first('stale')) {
      await until(deadline, this.indexer.refreshed(), signal);
      hits = this.#search(query, limit).filter(({ document }) => stampOf(document.path) === document.stamp);
    }
    return { hits, behind: !unseen || !!this.library.first('stale'), unseen: unseen ?? [] };
  }

  /** A rule may have been added since the import. */
  #search(query: string, limit: number): Hit[] {
    const isBarred = this.barred();
    return this.library.search(query, limit, (path) => !isBarred(path));
  }

  #nextToCheck(): Document[] {
    const documents = this.library.readyAfter(this.#checkedUpTo, CHECKED_PER_SEARCH);
    this.#checkedUpTo = documents[CHECKED_PER_SEARCH - 1]?.id ?? 0;
    return documents;
  }
}
