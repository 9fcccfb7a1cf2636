// The owner's documents, indexed for search.
import type { Facts } from '../../agent/sessions/history.ts';
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { knowledgeCommand } from './command.ts';
import { blockedByGate, openKnowledge } from './knowledge-base.ts';
import { searchKnowledge } from './search-knowledge.ts';

const FACT = `The owner keeps documents in a knowledge base. For standards, rules and figures, look there first with \
search_knowledge {query} (through call_tool). Search and answer in the documents' own terms, and cite file and place.`;

export function knowledge({ db, outbox, log, gate, home, settings }: Core): Feature {
  const base = openKnowledge({ db, outbox, log, blockedPaths: blockedByGate(gate, home) });
  return {
    tools: [searchKnowledge(base.searcher)],
    commands: [knowledgeCommand(base, (session) => settings.rights(session).cwd)],
    context: ({ audience }): Facts => (audience === 'guest' || base.store.isEmpty() ? {} : { knowledge: FACT }),
    start: () => base.indexer.wake(),
    close: () => base.indexer.close(),
  };
}
