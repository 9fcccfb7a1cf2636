// The search engines. Each turns a query into hits, or throws with the cause and the next step.
import { z } from 'zod';
import type { EngineName } from '../../config/schema/web.ts';
import { USER_AGENT } from '../../system/http.ts';
import { withTimeLimit } from '../../system/time-limit.ts';
import { bearer, requestJson, requestText, type Service } from '../../tools/http-service.ts';

export interface Hit {
  title: string;
  url: string;
  text: string;
  date?: string | null;
}

interface Engine {
  label: string;
  baseUrl?: string;
  needs?: 'apiKey' | 'baseUrl';
  maxQueryChars: number;
  search(service: Service, query: string, count: number, signal: AbortSignal): Promise<Hit[]>;
}

const text = z.string().catch('');
const date = z.string().nullish().catch(undefined);
const link = { title: text, url: text };

/** The parser's time grows with the square of a page's depth. */
const MAX_PARSE_MS = 1000;

const BOT_CHECK =
  'It answered with a bot check. Try again later, or set up an engine with a key, such as search.tavily.';

const REDIRECTED = 'It sent the search elsewhere and gave no results. Try other words, or try again later.';

export const ENGINES: Record<EngineName, Engine> = {
  tavily: {
    label: 'Tavily',
    baseUrl: 'https://api.tavily.com',
    needs: 'apiKey',
    maxQueryChars: 400,
    async search(service, query, count, signal) {
      const request = { path: '/search', headers: bearer(service), body: { query, max_results: count } };
      const shape = z.object({ results: z.array(z.object({ ...link, content: text, published_date: date })) });
      const { results } = await requestJson(service, request, shape, signal);
      return results.map((hit) => ({ ...hit, text: hit.content, date: hit.published_date }));
    },
  },
  brave: {
    label: 'Brave',
    baseUrl: 'https://api.search.brave.com',
    needs: 'apiKey',
    maxQueryChars: 400,
    async search(service, q, count, signal) {
      const request = {
        path: `/res/v1/web/search?${new URLSearchParams({ q, count: String(count) })}`,
        headers: { 'x-subscription-token': service.apiKey ?? '' },
        advice: { 422: 'Check search.brave.apiKey, or try another query.' },
      };
      const results = z.array(z.object({ ...link, description: text, age: date }));
      const { web } = await requestJson(service, request, z.object({ web: z.object({ results }).optional() }), signal);
      const { parseHTML } = await import('linkedom');
      const stripTags = (html: string): string =>
        parseHTML(`<p>${html}</p>`).document.documentElement.textContent ?? '';
      return withTimeLimit(MAX_PARSE_MS, () =>
        (web?.results ?? []).map(({ title, url, description, age }) => {
          return { title: stripTags(title), url, text: stripTags(description), date: age };
        }),
      );
    },
  },
  searxng: {
    label: 'SearXNG',
    needs: 'baseUrl',
    maxQueryChars: 2000,
    async search(service, q, _count, signal) {
      const request = {
        path: `/search?${new URLSearchParams({ q: withoutBangs(q), format: 'json' })}`,
        advice: {
          401: 'Put the user name and password in search.searxng.baseUrl.',
          403: "Add json to search.formats in the instance's settings.yml.",
          429: "The instance's bot check refused it. Turn off its limiter, or use an instance of your own.",
        },
      };
      const shape = z.object({
        results: z.array(z.object({ ...link, content: text, publishedDate: date })),
        unresponsive_engines: z.array(z.array(z.string())).catch([]),
      });
      const { results, unresponsive_engines: unresponsive } = await requestJson(service, request, shape, signal);
      if (results.length === 0 && unresponsive.length > 0) {
        throw new Error(
          `Its own engines failed (${unresponsive.map((each) => each.join(': ')).join(', ')}). Try again later.`,
        );
      }
      return results.map((hit) => ({ ...hit, text: hit.content, date: hit.publishedDate }));
    },
  },
  deepseek: {
    label: 'DeepSeek',
    baseUrl: 'https://api.deepseek.com',
    needs: 'apiKey',
    maxQueryChars: 128,
    async search(service, query, count, signal) {
      const request = {
        path: '/v1/tools/search',
        headers: bearer(service),
        body: { query, count, need_content: false },
      };
      const shape = z.object({ results: z.array(z.object({ ...link, snippet: text, summary: text, date })) });
      const { results } = await requestJson(service, request, shape, signal);
      return results.map((hit) => ({ ...hit, text: hit.summary || hit.snippet }));
    },
  },
  duckduckgo: {
    label: 'DuckDuckGo',
    baseUrl: 'https://html.duckduckgo.com',
    maxQueryChars: 499,
    async search(service, q, _count, signal) {
      const request = {
        path: '/html/',
        headers: { 'user-agent': USER_AGENT, referer: `${new URL(service.baseUrl).origin}/` },
        body: new URLSearchParams({ q: withoutBangs(q), kl: 'wt-wt' }),
        advice: { 302: REDIRECTED, 303: REDIRECTED, 403: BOT_CHECK, 418: BOT_CHECK, 429: BOT_CHECK },
      };
      const html = await requestText(service, request, signal);
      const { parseHTML } = await import('linkedom');
      return withTimeLimit(MAX_PARSE_MS, () => hitsOnPage(parseHTML(html)));
    },
  },
};

/** To DuckDuckGo and SearXNG, `!w` sends the search to another site. A leading backslash opens the first result. */
function withoutBangs(query: string): string {
  return query.replace(/(?<!\S)!\S+|^\s*\\\S+|(?<!\S)!(?!\S)/g, (word) => `'${word.trim()}'`);
}

function hitsOnPage({ document }: ReturnType<typeof import('linkedom').parseHTML>): Hit[] {
  if (document.querySelector('#challenge-form')) throw new Error(BOT_CHECK);
  if (!document.querySelector('#links')) throw new Error('Its page has no list of results. Set up another engine.');
  return [...document.querySelectorAll('#links > .web-result:not(.result--ad)')].map((result) => {
    const anchor = result.querySelector('h2 a');
    const href = anchor?.getAttribute('href') ?? '';
    const [, wrapping] = /^(?:(?:https:)?\/\/duckduckgo\.com)?\/l\/\?(.*)/.exec(href) ?? [];
    return {
      title: anchor?.textContent ?? '',
      url: new URLSearchParams(wrapping).get('uddg') ?? href,
      text: result.querySelector('.result__snippet')?.textContent ?? '',
    };
  });
}
