// Fallback readers for a public page that the built-in one could not read.
// Only those that the owner has set up are used.
import { z } from 'zod';
import type { Config } from '../../config/schema.ts';
import { clipped } from '../../i18n/format.ts';
import { expandHome } from '../../system/paths.ts';
import { exchange } from '../../system/process-exchange.ts';
import { type Account, bearer, requestJson, type Service } from '../../tools/http-service.ts';
import { deepseekAccount } from './deepseek-account.ts';
import type { FetchDependencies } from './dependencies.ts';
import { requireContent } from './page.ts';

type Read = (url: URL, signal: AbortSignal) => Promise<string>;

export function configuredFallbacks(deps: FetchDependencies): { label: string; read: Read }[] {
  const { fetch: settings, providers } = deps.config();
  const { obscura, deepseek, firecrawl } = settings;
  const service = (name: string, account: Account, defaultUrl: string): Service => ({
    apiKey: account.apiKey,
    baseUrl: account.baseUrl ?? defaultUrl,
    proxy: account.proxy ?? (account.baseUrl ? undefined : settings.proxy),
    section: `fetch.${name}`,
    timeoutSeconds: settings.timeoutSeconds,
  });
  const readers = {
    Obscura: obscura && byObscura(obscura.command, settings, deps),
    DeepSeek:
      deepseek && byDeepseek(service('deepseek', deepseekAccount(deepseek, providers), 'https://api.deepseek.com')),
    Firecrawl: firecrawl && byFirecrawl(service('firecrawl', firecrawl, 'https://api.firecrawl.dev')),
  };
  return Object.entries(readers).flatMap(([label, read]) =>
    read ? { label, read: async (url, signal) => requireContent(await read(url, signal)) } : [],
  );
}

function byObscura(command: string, { timeoutSeconds, maxMb }: Config['fetch'], deps: FetchDependencies): Read {
  return async (url, signal) => {
    const proxy = deps.network.proxyFor(url);
    const options = ['--dump', 'markdown', '--quiet', '--timeout', String(Math.ceil(timeoutSeconds))];
    // Obscura runs untrusted scripts, and refuses private addresses. It gets no variable that could turn that off.
    const { PATH, HOME } = deps.env();
    const ran = await exchange(
      [expandHome(command), ...(proxy ? ['--proxy', proxy] : []), 'fetch', url.href, ...options],
      {
        cwd: '/',
        env: { PATH, HOME },
        signal,
        timeoutMs: (timeoutSeconds + 5) * 1000,
        keepBytes: maxMb * 1024 ** 2,
      },
    );
    const output = ran.output.toString();
    if (ran.how === 'exited' && ran.status === 0) return output;
    if (ran.how === 'timed-out') throw new Error(`It took more than ${timeoutSeconds} s.`);
    if (ran.how === 'not-started' || (ran.how === 'exited' && [126, 127].includes(ran.status))) {
      throw new Error(`${command} cannot be started. Install it, or correct fetch.obscura.command.`);
    }
    throw new Error(clipped(output.trim(), 300) || 'It ended without a word.');
  };
}

function byDeepseek(service: Service): Read {
  return async (url, signal) => {
    if (!service.apiKey) throw new Error('Set fetch.deepseek.apiKey.');
    const request = { path: '/v1/tools/fetch', headers: bearer(service), body: { url: url.href } };
    return (await requestJson(service, request, z.object({ content: z.string() }), signal)).content;
  };
}

function byFirecrawl(service: Service): Read {
  const metadata = z.object({ statusCode: z.number().optional() }).optional();
  const shape = z.object({ data: z.object({ markdown: z.string().default(''), metadata }) });
  return async (url, signal) => {
    // Without `maxAge`, its copy of the page may be two days old.
    const body = { url: url.href, formats: ['markdown'], onlyMainContent: true, maxAge: 0 };
    const { data } = await requestJson(service, { path: '/v2/scrape', headers: bearer(service), body }, shape, signal);
    const status = data.metadata?.statusCode ?? 200;
    if (status >= 400) throw new Error(`The site answered it with HTTP ${status}.`);
    return data.markdown;
  };
}
