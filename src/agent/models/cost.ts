import type { Tokens, Usage } from './contract.ts';

/** In USD per million tokens. */
export interface Price extends Record<keyof Tokens, number> {
  /** A request whose prompt is longer than `overTokens` costs `factor` times as much, output included. */
  longPrompt?: { overTokens: number; factor: number };
  /** A request at any other time costs `factor` times as much. */
  offPeak?: { isPeak(at: Date): boolean; factor: number };
}

/** The cost of one request that is made now, in USD. */
export function costOf({ price }: { price: Price }, usage: Usage): number {
  if (usage.usd !== undefined) return usage.usd;
  const prompt = usage.input + usage.cacheRead + usage.cacheWrite;
  const factor = price.longPrompt && prompt > price.longPrompt.overTokens ? price.longPrompt.factor : 1;
  const { offPeak } = price;
  const discount = offPeak && !offPeak.isPeak(new Date()) ? offPeak.factor : 1;
  const millionths =
    usage.input * price.input +
    usage.cacheRead * price.cacheRead +
    usage.cacheWrite * price.cacheWrite +
    usage.output * price.output;
  return (millionths * factor * discount) / 1_000_000;
}
