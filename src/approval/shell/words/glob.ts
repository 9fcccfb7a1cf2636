// Glob libraries have dialects of their own (`**`, extglobs, dot files, `..` folded away), and a verdict
// needs exactly the names that bash will pass.
import { globTokens, nameMatcher } from '../../../system/glob/name.ts';
import { absolute, entryExists, listFolder } from '../disk.ts';
import { dropQuoteMarks, unquote } from './pattern.ts';

export interface GlobResult {
  /** Empty when nothing matches, and bash passes the word as written. */
  matches: string[];
  /** The folders that were listed. */
  listed: string[];
  /** False if the result depends on the locale or the version of bash, or there were too many paths to check. */
  certain: boolean;
}

const MAX_LENGTH = 1000;
const MAX_PATHS = 2000;
/** This many character comparisons take about as long as one disk access. */
const STEPS_PER_UNIT = 2000;

export function isGlob(pattern: string): boolean {
  return /[*?]|^[^[]*\[.*\]/s.test(pattern.replace(/\\./gs, '_'));
}

export function expandGlob(pattern: string, folder: string, spend: (units: number) => void): GlobResult {
  if (pattern.length > MAX_LENGTH) return { matches: [], listed: [], certain: false };
  const segments = dropQuoteMarks(pattern)
    .replace(/\\(.)/gs, (pair, char) => (char === '/' ? char : pair))
    .split('/');
  const found: GlobResult = { matches: [''], listed: [], certain: true };
  for (const [index, segment] of segments.entries()) {
    const prefixes = found.matches.map((path) => (index === 0 ? '' : `${path}/`));
    spend(prefixes.length + segment.length ** 2 / STEPS_PER_UNIT);
    const matching = isGlob(segment) ? nameFilter(segment, found) : undefined;
    found.matches = prefixes.flatMap((prefix) => {
      if (!matching) return [prefix + unquote(segment)];
      const names = listFolder(absolute(prefix, folder))?.map(({ name }) => name);
      if (!names) return [];
      spend(names.length / 20 + (names.join('').length * segment.length) / STEPS_PER_UNIT);
      found.listed.push(prefix || '.');
      return matching(names).map((name) => prefix + name);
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

/** Picks the names that match one part of a path. Where bash might pick others, it marks `found` as uncertain. */
function nameFilter(segment: string, found: GlobResult): (names: string[]) => string[] {
  const tokens = globTokens(segment);
  // Classes such as `[[:alpha:]]`, and ranges beyond ASCII, depend on the locale.
  const local = tokens.some((token) => /^\[.*(\[[:=.]|[^ -~])/s.test(token));
  const counts = tokens.some((token) => /^(\?|\[.)/s.test(token));
  const matches = nameMatcher(segment);
  const matchesBytes = nameMatcher(asBytes(segment));
  return (names) => {
    if (local) found.certain = false;
    // Before 5.2, bash lets `.*` match `.` and `..`.
    const visible = /^\\?\./.test(segment) ? ['.', '..', ...names] : names.filter((name) => !name.startsWith('.'));
    return visible.filter((name) => {
      const matched = matches(name);
      const asInC = counts ? matchesBytes(asBytes(name)) : matched;
      if (matched !== asInC || ((matched || counts) && name.includes('\uFFFD'))) found.certain = false;
      return matched || asInC;
    });
  };
}

function asBytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}
