// Text and queries for FTS5 tables with the `unicode61` tokenizer, which ends a word only at a space or a sign.
// Chinese has neither between its words, so each pair of neighbouring characters is indexed as a word.
// Single characters would do too, but looking up phrases of common ones is several times slower.
import { normalized } from '../i18n/format.ts';

const UNSPACED = '\\p{Script=Han}\\p{Script=Hiragana}\\p{Script=Katakana}\\p{Script=Hangul}';
const UNSPACED_RUN = new RegExp(`[${UNSPACED}]+`, 'gu');
/** A run of unspaced characters, or else a word, which may be a number such as 4.2.1. */
const RUN = new RegExp(`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\\p{L}\\p{N}]\\p{M}*|(?<=\\d)\\.(?=\\d))+`, 'gu');

/** Bounds the cost of a search, however long the text that it is given. */
const MAX_TERMS = 48;
const MAX_QUERY_LENGTH = 2000;

/** Each character with the next, and the last by itself: so every character begins a word. */
function pairs(run: string): string[] {
  return [...run].map((character, index, all) => character + (all[index + 1] ?? ''));
}

/** What to store in the index for this text. It is not for showing. */
export function indexable(text: string): string {
  return normalized(text).replace(UNSPACED_RUN, (run) => ` ${pairs(run).join(' ')} `);
}

/** The same with each unspaced character as a word too. In a large index, a look-up by prefix is slow. */
export function indexableWithCharacters(text: string): string {
  const words = indexable(text);
  return [words, ...new Set(words.match(UNSPACED_RUN)?.join(''))].join(' ');
}

/** Puts spaces between the words of unspaced text. Characters that form no known word, as in a name, stay together. */
export function splitIntoWords(query: string): string {
  return query
    .slice(0, MAX_QUERY_LENGTH)
    .replace(UNSPACED_RUN, (run) =>
      [...new Intl.Segmenter('zh', { granularity: 'word' }).segment(run)]
        .map(({ segment }) => (segment.length > 1 ? ` ${segment} ` : segment))
        .join(''),
    );
}

/** A lone character is looked up as the start of a pair. */
function termsOfRun(run: string): string[] {
  const whole = pairs(run).slice(0, -1);
  return whole.length > 0 ? whole.map((pair) => `"${pair}"`) : [`"${run}"*`];
}

/** Each word and each pair of characters, quoted. None can hold a quote, so none can be syntax. */
export function terms(query: string): string[] {
  const text = query.slice(0, MAX_QUERY_LENGTH).normalize('NFKC').toLowerCase();
  const found = [...text.matchAll(RUN)].flatMap(([word, run]) => (run ? termsOfRun(run) : [`"${word}"`]));
  return [...new Set(found)].slice(0, MAX_TERMS);
}

/** A MATCH expression for rows with any word of the query: order them by `rank`. Undefined if it has no words. */
export function matchAny(query: string): string | undefined {
  return terms(query).join(' OR ') || undefined;
}

/** The same, but each word also matches the longer ones that begin with it. For a small index. */
export function matchAnyStart(query: string): string | undefined {
  const prefixes = terms(query).map((term) => term.replace(/"$/, '"*'));
  return prefixes.join(' OR ') || undefined;
}
