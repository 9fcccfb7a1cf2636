import type { Usage } from './contract.ts';

const IMAGE_DATA = /"data:image\/\w+;base64,[^"]*"/g;
const IMAGE_TOKENS = 1500;

/** An estimate without a tokeniser. A Chinese character is three bytes and about one token; English is about the same per byte. */
export function tokensIn(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / 3);
}

/** For a vendor that reports no usage: a limit on spending must still be reached. `body` is the request's JSON. */
export function estimatedUsage(body: string, written: string): Usage {
  const images = body.match(IMAGE_DATA)?.length ?? 0;
  const input = tokensIn(body.replace(IMAGE_DATA, '')) + images * IMAGE_TOKENS;
  return { input, cacheRead: 0, cacheWrite: 0, output: tokensIn(written) };
}
