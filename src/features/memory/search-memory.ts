import { z } from 'zod';
import type { Core } from '../../gateway/core.ts';
import { t } from '../../i18n/text.ts';
import { defineTool, type Tool } from '../../tools/contract.ts';
import type { Memories } from './memories.ts';
import { NONE_FOR_GUESTS, scopesAt } from './scope.ts';
import { forModel } from './views.ts';

const MAX_RESULTS = 20;

export function searchMemory(memories: Memories, { config }: Pick<Core, 'config'>): Tool {
  return defineTool({
    name: 'search_memory',
    description: `Search personal memories, this session's notes and this project's entries. Gives the best ${MAX_RESULTS}, with their ids.`,
    keywords: 'recall remember memories 记忆 记得 回忆',
    input: z.object({
      query: z.string().trim().default('').describe('Words that the memory would hold. Default: list the latest'),
    }),
    plan: ({ query }, context) => {
      if (context.audience === 'guest') throw new Error(NONE_FOR_GUESTS);
      return {
        title: t('Search memories', '搜索记忆'),
        subject: query,
        effects: [],
        run: () => {
          const scopes = scopesAt(context);
          const found = query ? memories.search(scopes, query, MAX_RESULTS) : memories.list(scopes, MAX_RESULTS);
          const lines = found.map((memory) => forModel(memory, config().timezone));
          const none = query ? 'No memory matches. Try other words, or the other language.' : 'Nothing is saved.';
          return { text: lines.join('\n') || none };
        },
      };
    },
  });
}
