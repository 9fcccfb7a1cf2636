// The owner's documents, indexed for search.
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { knowledgeCommand } from './command.ts';
import { knowledgeContext } from './context.ts';
import { blockedByGate, openKnowledge } from './knowledge-base.ts';
import { searchKnowledge } from './search-knowledge.ts';

export function knowledge(core: Core): Feature {
  const base = openKnowledge({ ...core, blockedPaths: blockedByGate(core) });
  return {
    tools: [searchKnowledge(base.searcher)],
    commands: [knowledgeCommand(base, core)],
    context: knowledgeContext(base.store),
    settings: async () => (await import('./settings.ts')).knowledgeSettings(base),
    start: () => base.indexer.wake(),
    close: () => base.indexer.close(),
  };
}
