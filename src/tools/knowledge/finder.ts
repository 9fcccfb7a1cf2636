// A search is also when files are looked at: nothing watches them, and nothing outdated is ever cited.
import { pause } from '../../system/pause.ts';
import type { Indexer } from './indexer.ts';
import type { Document, Hit, Library } from './library.ts';
import { stampOf } from './reading.ts';

/** Beside those that it finds, each search looks at this many documents, in turn. */
const CHECKED_PER_SEARCH = 200;
const PATIENCE_MS = 5000;

export interface Findings {
  hits: Hit[];
  /** A changed document is still being read, and was left out. */
  behind: boolean;
}

export class Finder {
  #checkedUpTo = 0;

  constructor(
    private readonly library: Library,
    private readonly indexer: Indexer,
    private readonly barred: () => (path: string) => boolean,
  ) {}

  async find(query: string, limit: number, signal?: AbortSignal): Promise<Findings> {
    let hits = this.#search(query, limit);
    this.#markChanged([...hits.map(({ document }) => document), ...this.#nextToCheck()]);
    if (this.library.first('stale')) {
      await this.#awaitRefresh(signal);
      hits = this.#search(query, limit).filter(({ document }) => stampOf(document.path) === document.stamp);
    }
    return { hits, behind: !!this.library.first('stale') };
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

  #markChanged(documents: Document[]): void {
    for (const { id, path, stamp } of documents) if (stampOf(path) !== stamp) this.library.mark(id, 'stale');
  }

  async #awaitRefresh(signal: AbortSignal | undefined): Promise<void> {
    const over = new AbortController();
    const end = (): void => over.abort();
    signal?.addEventListener('abort', end, { signal: over.signal });
    void this.indexer.refreshed().then(end);
    await pause(PATIENCE_MS, over.signal);
    end();
  }
}
