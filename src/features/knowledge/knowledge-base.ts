import type { Core } from '../../gateway/core.ts';
import { DocumentStore } from './document-store.ts';
import { Imports } from './imports.ts';
import { Indexer } from './indexer.ts';
import { Searcher } from './searcher.ts';

interface Dependencies extends Pick<Core, 'db' | 'outbox' | 'log'> {
  /** Returns a test for the paths that must not be indexed, under the current rules. */
  blockedPaths(): (path: string) => boolean;
}

export interface KnowledgeBase extends Pick<Dependencies, 'blockedPaths'> {
  store: DocumentStore;
  imports: Imports;
  indexer: Indexer;
  searcher: Searcher;
}

/** What the agent may not read must not reach it through a search either. */
export function blockedByGate({ gate, home }: Pick<Core, 'gate' | 'home'>): Dependencies['blockedPaths'] {
  return () => {
    const isHidden = gate.hiddenPaths('read_file', { cwd: home });
    return (path) => isHidden(path) || gate.isProtected(path) || gate.secrets.has(path);
  };
}

export function openKnowledge({ db, outbox, log, blockedPaths }: Dependencies): KnowledgeBase {
  const [store, imports] = [new DocumentStore(db), new Imports(db, outbox)];
  const indexer = new Indexer({ store, imports, blockedPaths, log });
  return { store, imports, indexer, blockedPaths, searcher: new Searcher(store, indexer, blockedPaths) };
}
