// The two web tools. Their implementations load on first use.
import { z } from 'zod';
import { ENGINE_NAMES, MAX_RESULTS } from '../../config/schema/web.ts';
import type { Config } from '../../config/schema.ts';
import { clipped } from '../../i18n/format.ts';
import { code } from '../../i18n/markdown.ts';
import { type Text, t } from '../../i18n/text.ts';
import { judgeUrl, webAddress } from '../../system/addresses.ts';
import { defineTool, type Fetch, type Tool } from '../../tools/contract.ts';
import type { FetchDependencies } from './dependencies.ts';

export function webSearch(config: () => Config): Tool {
  return defineTool({
    name: 'web_search',
    description: 'Search the web. Returns titles, URLs and snippets.',
    listed: true,
    editable: 'query',
    input: z.object({
      query: z.string().trim().min(1),
      count: z.int().min(1).optional(),
      engine: z.enum([...ENGINE_NAMES, 'all']).optional(),
    }),
    plan: ({ query, count, engine }) => ({
      title: t('Search the web', '搜索网页'),
      subject: query,
      effects: [],
      preview: () => ({ block: { language: 'text', text: query } }),
      run: async (signal) => {
        const asked = { query: query.toWellFormed(), count: count && Math.min(count, MAX_RESULTS), engine };
        return (await import('./searching.ts')).search(asked, config(), signal);
      },
    }),
  });
}

export function webFetch(deps: FetchDependencies): Tool {
  return defineTool({
    name: 'web_fetch',
    description:
      'Read a URL: a page as Markdown, a PDF, text, JSON or an image. A URL from the person, a search or a page needs no approval; one that you compose does.',
    listed: true,
    editable: 'url',
    input: z.object({ url: z.string() }),
    plan: (input, context) => {
      const url = webAddress(input.url);
      const first: Fetch = { kind: 'fetch', url: url.href, ...judgeUrl(url, deps.network.machine()) };
      const found = context.found.filter((effect) => effect.kind === 'fetch');
      return {
        title: t('Read a web page', '读取网页'),
        subject: url.href,
        effects: [first],
        preview: () => ({
          block: { language: 'text', text: url.href },
          lines: found.flatMap((step) => destinationLines(step, url)),
        }),
        run: async (signal) =>
          (await import('./fetching.ts')).fetchPage(
            url,
            { steps: [first, ...found], allows: context.allows },
            deps,
            signal,
          ),
      };
    },
  });
}

function destinationLines({ url, reach, addresses = [] }: Fetch, asked: URL): Text[] {
  const { hostname } = new URL(url);
  const lines = url === asked.href ? [] : [t(`Redirects to ${code(url)}`, `会跳转到 ${code(url)}`)];
  if (reach === 'public' || addresses.length === 0 || addresses.includes(hostname)) return lines;
  const [name, at] = [code(clipped(hostname, 100)), addresses.map(code).join(', ')];
  return [...lines, t(`${name} is at ${at}`, `${name} 指向 ${at}`)];
}
