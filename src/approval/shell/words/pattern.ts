// On its way through expansion a word is a *pattern*: a string in which whatever was quoted carries a
// backslash, so that every bare `*`, `{` or `~` is one that bash would act on.
import type { Words } from '../analysis.ts';

/** Stands for text that is known only at run time. No real argument can hold it. */
export const UNKNOWN = '\0';

/** Marks where quotes opened: `""` is still a word, and `~""` is no longer the home folder. */
export const QUOTES = '\uE000';

export function isKnown(word: string): boolean {
  return !word.includes(UNKNOWN);
}

export function toWords(words: readonly string[]): Words {
  return words.map((word) => (isKnown(word) ? word : undefined));
}

export function quote(text: string): string {
  return QUOTES + text.replace(/[\\*?[\]{},~!^:=.\uE000-]/g, '\\$&');
}

export function dropQuoteMarks(pattern: string): string {
  return pattern.replace(/(\\.)|\uE000/gs, '$1');
}

export function unquote(pattern: string): string {
  return pattern.replace(/\\(.)|\uE000/gs, '$1');
}

/** The reverse of `toWords`, for a parser that takes only strings. */
export function fromWords(words: readonly (string | undefined)[]): string[] {
  return words.map((word) => word ?? UNKNOWN);
}
