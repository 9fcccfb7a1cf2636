// Models retype a file's tabs as spaces, and its curly quotes as straight ones. This finds what such a text stands for,
// and carries the edit over to the file's own characters.
import { sharedEnds } from '../../system/shared-ends.ts';
import { lineAt } from './line-ends.ts';
import { occurrences } from './occurrences.ts';

const SPACE = '[ \\t\\u00a0\\u2000-\\u200a\\u202f\\u3000]';
const TOKEN = new RegExp(`${SPACE}*\\n|${SPACE}+|[\\p{L}\\p{N}_]+|.`, 'gsu');
const ONLY_SPACE = new RegExp(`^${SPACE}+$`);
const TAB_WIDTHS = [4, 2, 8, 3, 1];
const MAX_CHANGED_TOKENS = 1000;
/** A shorter piece of the wanted text says nothing about where it was meant to be. */
const MIN_ANCHOR_LENGTH = 8;

export interface Range {
  start: number;
  end: number;
}

/** The same lines, with straight quotes, one space for each run of spaces, and none at a line's end. */
function folded(text: string): string {
  return text
    .replace(new RegExp(`${SPACE}{2,}|(?! )${SPACE}`, 'g'), ' ')
    .replaceAll(' \n', '\n')
    .replace(/[‘’‚]/g, "'")
    .replace(/[“”„]/g, '"');
}

/** Where the character at `index` of `folded(text)` is in `text`. */
function unfolded(text: string, index: number): number {
  let original = index;
  for (const { 0: run, index: at } of text.matchAll(new RegExp(`${SPACE}{2,}|${SPACE}(?=\\n)`, 'g'))) {
    if (at >= original) break;
    original += text[at + run.length] === '\n' ? run.length : run.length - 1;
  }
  return original;
}

/** The first two places where `text` has `wanted`, apart from spaces and quotes. */
export function nearMatches(text: string, wanted: string): Range[] {
  const short = folded(wanted);
  const [first, second] = short.trim() ? occurrences(folded(text), short) : [];
  return [first, second].flatMap((at) =>
    at === undefined ? [] : { start: unfolded(text, at), end: unfolded(text, at + short.length) },
  );
}

interface Token {
  text: string;
  kind: 'indent' | 'gap' | 'other';
}

function tokensOf(text: string, startsLine: boolean): Token[] {
  return (text.match(TOKEN) ?? []).map((token, at, all) => {
    const isFirst = all[at - 1]?.endsWith('\n') ?? startsLine;
    return { text: token, kind: ONLY_SPACE.test(token) ? (isFirst ? 'indent' : 'gap') : 'other' };
  });
}

function expanded(indent: string, tabWidth: number): string {
  return indent.replaceAll('\t', ' '.repeat(tabWidth));
}

/**
 * `next` as the file would spell it, given that `old` stands for `text` in `range`. Nothing if that is not clear: the
 * depth of indentation differs, or a new gap could be a space or a tab.
 */
export async function respelled(text: string, range: Range, old: string, next: string): Promise<string | undefined> {
  const startsLine = range.start === 0 || text[range.start - 1] === '\n';
  const own = tokensOf(text.slice(range.start, range.end), startsLine);
  const [before, after] = [tokensOf(old, startsLine), tokensOf(next, startsLine)];
  const pairs = before.map((token, at) => ({ ...token, own: own[at]?.text ?? '' }));
  const indents = pairs.filter(({ kind }) => kind === 'indent');
  const tabWidth = TAB_WIDTHS.find((width) =>
    indents.every((pair) => expanded(pair.text, width).length === expanded(pair.own, width).length),
  );
  const { diffArrays } = await import('diff');
  const comparator = (a: Token, b: Token): boolean => a.text === b.text && a.kind === b.kind;
  const changes = diffArrays(before, after, { comparator, maxEditLength: MAX_CHANGED_TOKENS });
  if (!tabWidth || !changes) return undefined;

  const usesTabs = indents.some((pair) => pair.own.includes('\t'));
  const typed = new Map<string, Set<string>>();
  for (const pair of pairs.filter(({ kind }) => kind === 'gap'))
    typed.set(pair.text, (typed.get(pair.text) ?? new Set<string>()).add(pair.own));
  const newToken = (token: Token): string | undefined => {
    if (token.kind === 'indent' && indents.length > 0) {
      const spaces = expanded(token.text, tabWidth);
      return usesTabs ? spaces.replaceAll(' '.repeat(tabWidth), '\t') : spaces;
    }
    const meanings = token.kind === 'gap' ? [...(typed.get(token.text) ?? [])] : [];
    if (!meanings.some((gap) => gap.includes('\t'))) return token.text;
    return meanings.length === 1 ? meanings[0] : undefined;
  };
  let at = 0;
  const pieces = changes.flatMap(({ added, removed, value }) => {
    if (added) return value.map(newToken);
    at += value.length;
    return removed ? [] : pairs.slice(at - value.length, at).map((pair) => pair.own);
  });
  return pieces.includes(undefined) ? undefined : pieces.join('');
}

/** Where the longest of the pieces of `length` 1 to `most` that occurs in `text` is. Each piece holds the shorter ones. */
function longestFound(text: string, most: number, piece: (length: number) => string): { at: number; length: number } {
  let found = { at: 0, length: 0 };
  for (let limit = most; found.length < limit; ) {
    const length = Math.ceil((found.length + limit) / 2);
    const [at] = occurrences(text, piece(length));
    if (at === undefined) limit = length - 1;
    else found = { at, length };
  }
  return found;
}

export interface Difference {
  line: number;
  inFile: string;
  wanted: string;
}

/** At the place that is most like `wanted`, a line of `text` that differs from it. */
export function closestDifference(text: string, wanted: string): Difference | undefined {
  const [long, short] = [folded(text), folded(wanted)];
  const head = longestFound(long, short.length, (length) => short.slice(0, length));
  const tail = longestFound(long, short.length, (length) => short.slice(-length));
  if (Math.max(head.length, tail.length) < Math.min(MIN_ANCHOR_LENGTH, short.length / 2)) return undefined;
  const [inText, inWanted] =
    head.length >= tail.length ? [head.at + head.length, head.length] : [tail.at - 1, short.length - tail.length - 1];
  const [lines, wantedLines] = [text.split('\n'), wanted.split('\n')];
  const offset = lineAt(long, inText) - lineAt(short, inWanted);
  // If all of it was found, only spaces or quotes differ.
  const index =
    head.length < short.length
      ? lineAt(short, inWanted) - 1
      : wantedLines.findIndex((line, at) =>
          at ? !lines[at + offset]?.startsWith(line) : !lines[offset]?.includes(line),
        );
  const at = Math.max(0, index);
  return { line: at + offset + 1, inFile: lines[at + offset] ?? '', wanted: wantedLines[at] ?? '' };
}

/** Both lines in quotes, with tabs and unusual spaces visible. Long ones are cut to the part where they begin to differ. */
export function quotedPair(a: string, b: string): string[] {
  const start = Math.max(0, sharedEnds(a, b).head - 60);
  const escaped = (space: string): string => `\\u${space.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return [a, b].map((line) => {
    const part = (start ? '…' : '') + line.slice(start, start + 200) + (line.length > start + 200 ? '…' : '');
    return JSON.stringify(part.toWellFormed()).replace(/(?! )[\p{Zs}\p{Cf}]/gu, escaped);
  });
}
