import type { Core } from '../../gateway/core.ts';
import { Finder } from './finder.ts';
import { Imports } from './imports.ts';
import { Indexer } from './indexer.ts';
import { Library } from './library.ts';

interface Dependencies extends Pick<Core, 'db' | 'outbox' | 'log'> {
  /** A test for the paths that must stay out, by the rules of this moment. */
  barred(): (path: string) => boolean;
}

export interface KnowledgeBase extends Pick<Dependencies, 'barred'> {
  library: Library;
  imports: Imports;
  indexer: Indexer;
  finder: Finder;
}

interface Guard {
  hiddenPaths(tool: string, where: { cwd: string }): (path: string) => boolean;
  isProtected(path: string): boolean;
  secrets: { has(path: string): boolean };
}

/** What the agent may not read must not reach it through a search either. */
export function barredBy(gate: Guard, cwd: string): Dependencies['barred'] {
  return () => {
    const isHidden = gate.hiddenPaths('read_file', { cwd });
    return (path) => isHidden(path) || gate.isProtected(path) || gate.secrets.has(path);
  };
}

export function openKnowledge({ db, outbox, log, barred }: Dependencies): KnowledgeBase {
  const [library, imports] = [new Library(db), new Imports(db, outbox)];
  const indexer = new Indexer({ library, imports, barred, log });
  return { library, imports, indexer, barred, finder: new Finder(library, indexer, barred) };
}
