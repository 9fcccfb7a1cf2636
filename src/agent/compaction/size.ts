// How big a history is, without a tokeniser. The guesses err on the large side. Pure.

import { type AssistantBlock, imagesIn, type ModelRequest, type UserBlock } from '../models/contract.ts';
import { tokensIn } from '../models/tokens.ts';
import type { Entry } from '../sessions/history.ts';

/** Room is left for the reply, and for a tokeniser that counts differently. */
const FULL_SHARE = 0.75;
/** The system prompt and the tool list. */
const FIXED_TOKENS = 2000;
const USUAL_TOKEN_BYTES = 4;
/** What a server adds around the tools and the messages. */
const TEMPLATE_TOKENS = 200;
const IMAGE_TOKENS = 2500;
/** Providers also limit a request's pictures and bytes. */
const MAX_IMAGES = 60;
const MAX_IMAGE_BYTES = 16_000_000;

/** Keeps the head and the tail. */
export function shortened(text: string, tokens: number): string {
  const keep = Math.floor((text.length * tokens) / Math.max(1, tokensIn(text)) / 2);
  if (2 * keep >= text.length) return text;
  return `${text.slice(0, keep)}\n[… ${text.length - 2 * keep} characters left out …]\n${text.slice(text.length - keep)}`.toWellFormed();
}

function blocksOf(entries: Entry[]): (UserBlock | AssistantBlock)[] {
  return entries.flatMap(({ blocks }): (UserBlock | AssistantBlock)[] => blocks);
}

function estimate(entries: Entry[]): number {
  return blocksOf(entries).reduce((sum, block) => {
    const text = 'text' in block ? block.text : block.type === 'image' ? '' : JSON.stringify(block);
    return sum + tokensIn(text) + IMAGE_TOKENS * imagesIn(block).length;
  }, 0);
}

/** The provider's own last count, and a guess for what has come since. */
export function sizeOf(entries: Entry[]): number {
  const counted = entries.findLastIndex(({ measured }) => measured);
  return (entries[counted]?.measured ?? FIXED_TOKENS) + estimate(entries.slice(counted + 1));
}

/**
 * Whether a request seems to be longer than the window. An answer may be thrown away on this, so it does not err on the
 * large side: it leaves out pictures and reasoning, and believes the provider's last count.
 */
export function seemsTooLong(fixed: Pick<ModelRequest, 'system' | 'tools'>, entries: Entry[], window: number): boolean {
  if (entries.some(({ measured }) => measured) && sizeOf(entries) <= window) return false;
  const texts = blocksOf(entries).map((block) =>
    'text' in block ? block.text : block.type === 'call' ? JSON.stringify(block.input) : '',
  );
  return Buffer.byteLength(JSON.stringify(fixed) + texts.join('')) / USUAL_TOKEN_BYTES + TEMPLATE_TOKENS > window;
}

/** A short first message: its summary would be no shorter. */
export function isTooShortToSummarise(entries: Entry[]): boolean {
  return entries.every(({ role }) => role === 'user') && estimate(entries) < FIXED_TOKENS / 2;
}

export function isFull(entries: Entry[], window: number): boolean {
  const images = blocksOf(entries).flatMap(imagesIn);
  if (images.length > MAX_IMAGES || images.reduce((sum, { base64 }) => sum + base64.length, 0) > MAX_IMAGE_BYTES)
    return true;
  // In a tiny window the fixed part alone can be most of it, and a summary would then gain nothing.
  return sizeOf(entries) > window * FULL_SHARE && estimate(entries) > window / 4;
}
