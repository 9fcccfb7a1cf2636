// Searches the web, and fetches pages.
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { fetchDependencies } from './dependencies.ts';
import { webFetch, webSearch } from './tools.ts';

export function web(core: Core): Feature {
  return {
    tools: [webSearch(core.config), webFetch(fetchDependencies(core))],
    settings: async () => (await import('./settings.ts')).webSettings(core),
  };
}
