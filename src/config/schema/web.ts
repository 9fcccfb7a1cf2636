import { z } from 'zod';
import * as field from '../fields.ts';
import { positive, proxy } from './shared.ts';

/** In the order in which they are tried, unless `search.engines` gives another. */
export const ENGINE_NAMES = ['tavily', 'brave', 'searxng', 'deepseek', 'duckduckgo'] as const;
export type EngineName = (typeof ENGINE_NAMES)[number];

export const MAX_RESULTS = 20;

const apiKey = field.token.describe('The API key.');
const baseUrl = field.root.optional().describe("The service's address, if not the usual one.");
const timeout = field.number(z.number().positive().max(600));
const deepseek = z.strictObject({
  apiKey: field.token.optional().describe("The API key, if not the DeepSeek provider's."),
  baseUrl,
});

export const search = z.strictObject({
  engines: field
    .list(field.choice(ENGINE_NAMES))
    .optional()
    .describe('The engines to use, in order. Without it: those that have a section here, then DuckDuckGo.'),
  merge: field.flag.default(false).describe('Asks all the engines at once, and merges their results.'),
  count: field
    .number(z.number().int().min(1).max(MAX_RESULTS))
    .default(5)
    .describe('How many results a search gives, unless the agent says.'),
  timeoutSeconds: timeout.default(15).describe('How long each engine is waited for.'),
  proxy,
  duckduckgo: z.strictObject({ baseUrl }).optional().describe('DuckDuckGo, which needs no key.'),
  tavily: z.strictObject({ apiKey, baseUrl }).optional().describe('Tavily.'),
  brave: z.strictObject({ apiKey, baseUrl }).optional().describe('Brave Search.'),
  searxng: z
    .strictObject({ baseUrl: field.root.describe("The instance's address.") })
    .optional()
    .describe('A SearXNG instance with the json format enabled.'),
  deepseek: deepseek.optional().describe("DeepSeek's search, which is billed apart from tokens."),
});

export const fetch = z.strictObject({
  maxMb: positive.default(10).describe('The largest page or file that is read, once unpacked.'),
  timeoutSeconds: timeout.default(30).describe('How long a download, its conversion, or a fallback may each take.'),
  proxy,
  obscura: z
    .strictObject({ command: field.text.default('obscura').describe('The program: a name on PATH, or a full path.') })
    .optional()
    .describe('The Obscura headless browser, as the first fallback.'),
  deepseek: deepseek.optional().describe("DeepSeek's page reader, as the second fallback."),
  firecrawl: z
    .strictObject({
      apiKey: apiKey.optional().describe('The API key. An instance of your own may need none.'),
      baseUrl,
    })
    .optional()
    .describe('Firecrawl, as the last fallback.'),
});
