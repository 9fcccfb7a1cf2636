// What every API's client needs.
import { z } from 'zod';
import type { ThinkingLevel } from '../../config/schema.ts';
import { fetchVia, proxyFor } from '../../system/http.ts';
import type { Endpoint } from './catalogue/endpoint.ts';
import type { ModelFacts } from './catalogue/facts.ts';
import type { ToolSpec } from './contract.ts';

/** The multiple of `stallSeconds` for a model that sends nothing while it thinks or reads the prompt. */
export const SILENT_PATIENCE = 10;

/** Content may be missing or null. Any other type is an error, since ignoring it would shorten the reply. */
export const textSchema = z
  .string()
  .nullish()
  .transform((text) => text ?? '');
export const countSchema = z.number().nonnegative().catch(0);
/** A call's arguments as JSON text. Some servers send the object itself. */
export const argumentsSchema = z
  .union([z.string(), z.looseObject({}).transform((input) => JSON.stringify(input))])
  .nullish()
  .transform((json) => json ?? '');

const typedSchema = z.object({ type: z.string() });

/** Empty for an event that has none. */
export function eventTypeOf(event: unknown): string {
  return typedSchema.safeParse(event).data?.type ?? '';
}

/** Thinking counts as output, so deeper levels get more room. */
export const OUTPUT_TOKENS: Record<ThinkingLevel, number> = {
  off: 32_000,
  low: 32_000,
  medium: 32_000,
  high: 64_000,
  xhigh: 128_000,
  max: 128_000,
};

/**
 * The APIs refuse a request that holds a lone surrogate, such as half an emoji. `JSON.stringify` escapes only lone
 * surrogates, so one pass over its output finds them all. Escaped backslashes are matched to skip them.
 */
export function wellFormedJson(body: object): string {
  const json = JSON.stringify(body);
  if (!json.includes('\\ud')) return json;
  return json.replace(/\\\\|\\ud[89a-f][0-9a-f]{2}/g, (found) => (found === '\\\\' ? found : '\\ufffd'));
}

/** Some vendors count the room for the reply against the context. Nothing if the model's limit is unknown. */
export function outputLimit(level: ThinkingLevel, { outputTokens, contextTokens }: ModelFacts): number | undefined {
  return outputTokens && Math.min(OUTPUT_TOKENS[level], outputTokens, Math.floor(contextTokens / 4));
}

/** Some vendors refuse an object's schema that has no `properties`. */
export function parametersOf(schema: ToolSpec['schema']): ToolSpec['schema'] {
  return { properties: {}, ...schema, type: 'object' };
}

/** A `fetch` that allows a silence of `patience` times `stallSeconds`. Throws a `Problem` for a bad proxy. */
export function fetchFor({ baseUrl, proxy, stallSeconds }: Endpoint, patience: number): Promise<typeof fetch> {
  return fetchVia(proxyFor(baseUrl, proxy), stallSeconds * patience * 1000);
}
