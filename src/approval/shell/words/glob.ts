// Glob libraries have dialects of their own (`**`, extglobs, dot files, `..` folded away), and a verdict
// needs exactly the names that bash will pass.
import { absolute, entryExists, listFolder } from '../disk.ts';
import { dropQuoteMarks, unquote } from './pattern.ts';

export interface Globbed {
  /** Empty when nothing matches, and bash passes the word as written. */
  matches: string[];
  /** The folders whose names were looked through. */
  listed: string[];
  /** False when the outcome depends on the locale or the version of bash, or there was too much to look at. */
  certain: boolean;
}

type Token = '*' | ((char: string) => boolean);

const MAX_LENGTH = 1000;
const MAX_PATHS = 2000;
const TOKEN = /\\.|\[[!^]?(?:\\.|[^\\!^]|(?<=[!^])[!^])(?:\\.|[^\\\]])*\]|./gsu;

export function isGlob(pattern: string): boolean {
  return /[*?]|^[^[]*\[.*\]/s.test(pattern.replace(/\\./gs, '_'));
}

export function expandGlob(pattern: string, folder: string, spend: (units: number) => void): Globbed {
  if (pattern.length > MAX_LENGTH) return { matches: [], listed: [], certain: false };
  const segments = dropQuoteMarks(pattern)
    .replace(/\\(.)/gs, (pair, char) => (char === '/' ? char : pair))
    .split('/');
  const found: Globbed = { matches: [''], listed: [], certain: true };
  for (const [index, segment] of segments.entries()) {
    const prefixes = found.matches.map((path) => (index === 0 ? '' : `${path}/`));
    spend(prefixes.length);
    found.matches = prefixes.flatMap((prefix) => {
      if (!isGlob(segment)) return [prefix + unquote(segment)];
      const names = listFolder(absolute(prefix, folder))?.map(({ name }) => name);
      if (!names) return [];
      spend(names.length / 20);
      found.listed.push(prefix || '.');
      return matchNames(segment, names, found).map((name) => prefix + name);
    });
    if (found.matches.length > MAX_PATHS) return { ...found, matches: [], certain: false };
  }
  found.matches = found.matches.filter((path) => entryExists(absolute(path, folder))).sort();
  // A newer bash, which skips `.` and `..`, would be left with the word as written.
  if (found.matches.some((path) => /(^|\/)\.\.?(\/|$)/.test(path))) {
    const written = unquote(pattern);
    found.certain &&= found.matches.includes(written) || !entryExists(absolute(written, folder));
  }
  return found;
}

function matchNames(segment: string, names: string[], found: Globbed): string[] {
  const texts = segment.match(TOKEN) ?? [];
  // Classes such as `[[:alpha:]]`, and ranges beyond ASCII, belong to the locale.
  if (texts.some((text) => /^\[.*(\[[:=.]|[^ -~])/s.test(text))) found.certain = false;
  const tokens = texts.map(toToken);
  const counts = texts.some((text) => /^(\?|\[.)/s.test(text));
  const byteTokens = counts ? (asBytes(segment).match(TOKEN) ?? []).map(toToken) : [];
  // Before 5.2, bash lets `.*` match `.` and `..`.
  const visible = /^\\?\./.test(segment) ? ['.', '..', ...names] : names.filter((name) => !name.startsWith('.'));
  return visible.filter((name) => {
    const matched = matches(tokens, [...name]);
    const asInC = counts ? matches(byteTokens, [...asBytes(name)]) : matched;
    if (matched !== asInC || ((matched || counts) && name.includes('\uFFFD'))) found.certain = false;
    return matched || asInC;
  });
}

function asBytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}

function toToken(text: string): Token {
  if (text === '*') return '*';
  if (text === '?') return () => true;
  if (!/^\[./s.test(text)) {
    const literal = unquote(text);
    return (char) => char === literal;
  }
  const negated = /^\[[!^]/.test(text);
  const ranges = [...text.slice(negated ? 2 : 1, -1).matchAll(/\\?(.)(?:-\\?(.))?/gsu)];
  return (char) => ranges.some(([, from = '', to = from]) => from <= char && char <= to) !== negated;
}

/** Goes back only to the latest star, so `*a*a*a*a*b` cannot take exponential time as a RegExp would. */
function matches(tokens: Token[], chars: string[]): boolean {
  let next = 0;
  let retry: { next: number; at: number } | undefined;
  for (let at = 0; at < chars.length; ) {
    const token = tokens[next];
    if (token === '*') retry = { next: ++next, at };
    else if (token?.(chars[at] ?? '')) [next, at] = [next + 1, at + 1];
    else if (retry) [next, at] = [retry.next, ++retry.at];
    else return false;
  }
  return tokens.slice(next).every((token) => token === '*');
}
