import { z } from 'zod';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { defineTool, type Tool } from '../../tools/contract.ts';
import type { Hit } from './document-store.ts';
import { locationText } from './passages.ts';
import type { Searcher } from './searcher.ts';

const MAX_HITS = 6;
const NOTHING = "[Nothing found. Words are matched as written: try the documents' own terms and language.]";
const STILL_INDEXING = '[A new or changed document is still being read, and was left out. Search again shortly.]';

function citation({ document, place, text }: Hit): string {
  const offset = place.page || place.sheet ? ` (read_file offset ${place.line})` : '';
  return `[${document.path} · ${locationText(place).en}${offset}]\n${text}`;
}

export function searchKnowledge(searcher: Searcher): Tool {
  return defineTool({
    name: 'search_knowledge',
    description:
      'Search the documents that the owner added with /knowledge. Give a few keywords, as the documents would word them. Returns the best passages, each with its file and place: cite those.',
    keywords: 'knowledge base documents standard specification manual reference 知识库 文档 资料 标准 规范 手册 检索',
    input: z.object({ query: z.string().trim().min(1).max(500) }),
    editable: 'query',
    plan({ query }, { audience }) {
      if (audience === 'guest') {
        throw new Problem(
          t('The knowledge base is closed where a guest has spoken.', '有访客发言的会话不能使用知识库。'),
        );
      }
      return {
        title: t('Search the knowledge base', '搜索知识库'),
        subject: query,
        effects: [],
        run: async (signal) => {
          const { hits, stillIndexing, incompleteFolders } = await searcher.find(query, MAX_HITS, signal);
          const gaps = incompleteFolders.map(
            (path) =>
              `[The folder ${path} is missing or too large, so some of its files may not have been searched. Tell the person.]`,
          );
          return {
            text: [
              ...(hits.length > 0 ? hits.map(citation) : [NOTHING]),
              ...(stillIndexing ? [STILL_INDEXING] : []),
              ...gaps,
            ].join('\n\n'),
          };
        },
      };
    },
  });
}
