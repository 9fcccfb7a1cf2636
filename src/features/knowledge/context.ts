import type { ContextProvider } from '../../agent/requests/context-provider.ts';
import type { Facts } from '../../agent/sessions/history.ts';
import type { DocumentStore } from './document-store.ts';

const FACT = `The owner keeps documents in a knowledge base. For standards, rules and figures, look there first with \
search_knowledge {query} (through call_tool). Search and answer in the documents' own terms, and cite file and place.`;

/** Tells the model that there is a knowledge base, unless it is empty or a guest has spoken. */
export function knowledgeContext(store: DocumentStore): ContextProvider {
  return ({ audience }): Facts => (audience === 'guest' || store.isEmpty() ? {} : { knowledge: FACT });
}
