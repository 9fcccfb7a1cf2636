import { expandBraces } from './braces.ts';
import { nameMatcher } from './name.ts';

/** One level of a pattern, linked to the levels below it. */
interface Level {
  /** Undefined for `**`, which stands for any number of levels. */
  test: ((name: string) => boolean) | undefined;
  next: Level | undefined;
  /** The pattern ended in `/`. */
  foldersOnly: boolean;
}

const CLASSES: Record<string, string> = {
  '[:alnum:]': 'a-z0-9',
  '[:alpha:]': 'a-z',
  '[:digit:]': '0-9',
  '[:lower:]': 'a-z',
  '[:punct:]': '\\!-.:-@\\[-`{-~',
  '[:space:]': ' \t-\r',
  '[:upper:]': 'a-z',
  '[:xdigit:]': 'a-f0-9',
};

/**
 * A glob for relative paths, with `**` and braces, in any case. It is matched one name at a time, so a walk
 * through folders enters only those that can hold a match.
 */
export class PathGlob {
  /** Throws a `RangeError` if the braces give too many patterns. */
  static parse(pattern: string): PathGlob {
    const tests = new Map<string, Level['test']>([['**', undefined]]);
    const firsts = expandBraces(pattern, (range) => `{${range}}`).map((each) => {
      const names = foldCase(each).split('/');
      // An empty first name is kept: it matches nothing, as an absolute path should.
      const levels = names.filter((name, index) => name !== '.' && (name !== '' || index === 0));
      return levels.reduceRight<Level | undefined>((next, name) => {
        if (!tests.has(name)) tests.set(name, testFor(name));
        return { test: tests.get(name), next, foldersOnly: each.endsWith('/') };
      }, undefined);
    });
    return new PathGlob(firsts.filter((level) => level !== undefined));
  }

  private constructor(private readonly levels: Level[]) {}

  /** Whether this entry of a folder matches, and the glob for what is inside it, if any of that can. */
  step(name: string, isFolder: boolean): { matches: boolean; below: PathGlob | undefined } {
    const folded = foldCase(name);
    const open = new Set(this.levels);
    const below = new Set<Level>();
    let matches = false;
    for (const level of open) {
      const { test, next, foldersOnly } = level;
      if (test && !test(folded)) continue;
      if (!next) matches ||= isFolder || !foldersOnly;
      else if (test) below.add(next);
      else open.add(next);
      if (!test) below.add(level);
    }
    return { matches, below: isFolder && below.size > 0 ? new PathGlob([...below]) : undefined };
  }
}

/** Square brackets are a set, or else themselves: names such as `[id].tsx` and `Film [1080p].mkv` are common. */
function testFor(pattern: string): (name: string) => boolean {
  const withSets = nameMatcher(pattern.replace(/\[:[a-z]+:\]/g, (name) => CLASSES[name] ?? name));
  if (!pattern.includes('[')) return withSets;
  const asWritten = nameMatcher(
    pattern.replace(/(\\.)|\[/gs, (bracket, escaped?: string) => escaped ?? `\\${bracket}`),
  );
  return (name) => withSets(name) || asWritten(name);
}

/** The lower case of Σ depends on the letters around it, which a wildcard hides. */
function foldCase(text: string): string {
  return text.toLowerCase().replaceAll('ς', 'σ');
}
