// What both APIs' clients need.
import type { ThinkingLevel } from '../../config/schema.ts';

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

/** No option stops an SDK from sending the headers in its variable, which may hold another program's secrets. */
export function withoutVariable<Client>(name: string, construct: () => Client): Client {
  const inherited = process.env[name];
  delete process.env[name];
  try {
    return construct();
  } finally {
    if (inherited !== undefined) process.env[name] = inherited;
  }
}
