import { UNKNOWN } from './pattern.ts';

const MAX_WORDS = 1000;
const MAX_BRACES = 64;

/** Expands `a{b,c}` and `{1..3}` in a pattern. Throws when that would give too many words. */
export function expandBraces(pattern: string): string[] {
  const opens = [...pattern.matchAll(/\\.|\{/gs)].filter(([text]) => text === '{');
  if (opens.length > MAX_BRACES) throw new RangeError('Too many braces');
  for (const { index } of opens) {
    const group = index === 0 && pattern[1] === '}' ? undefined : groupAt(pattern, index);
    if (!group) continue;
    const middles = group.items.length > 1 ? group.items.flatMap(expandBraces) : sequence(group.items.join(''));
    const ends = expandBraces(pattern.slice(group.end));
    if (middles.length * ends.length > MAX_WORDS) throw new RangeError('Too many words');
    return middles.flatMap((middle) => ends.map((end) => pattern.slice(0, index) + middle + end));
  }
  return [pattern];
}

/** As in bash, a `}` closes the group only once a comma or `..` was seen: `{a}b,c}` is `a}b` and `c`. */
function groupAt(pattern: string, open: number): { items: string[]; end: number } | undefined {
  const items: string[] = [];
  let start = open + 1;
  let depth = 0;
  let dots = false;
  for (let at = start; at < pattern.length; at++) {
    const char = pattern[at];
    if (char === '\\') at++;
    else if (char === '{') depth++;
    else if (depth > 0) depth -= char === '}' ? 1 : 0;
    else if (pattern.startsWith('..', at) && pattern[at + 2] !== '}') dots = true;
    else if (char === ',' || (char === '}' && (dots || items.length > 0))) {
      items.push(pattern.slice(start, at));
      if (char === '}') return { items, end: at + 1 };
      start = at + 1;
    }
  }
  return undefined;
}

/** Versions of bash disagree on padding, steps and odd ranges, so only the simple forms are known. */
function sequence(range: string): string[] {
  const [from = '', to = ''] = range.split('..');
  if (/^(0|-?[1-9]\d{0,8})\.\.(0|-?[1-9]\d{0,8})$/.test(range)) return count(Number(from), Number(to)).map(String);
  if (!/^([a-z]\.\.[a-z]|[A-Z]\.\.[A-Z])$/.test(range)) return [UNKNOWN];
  return count(from.charCodeAt(0), to.charCodeAt(0)).map((code) => String.fromCharCode(code));
}

function count(from: number, to: number): number[] {
  const length = Math.abs(to - from) + 1;
  if (length > MAX_WORDS) throw new RangeError('Too many words');
  return Array.from({ length }, (_, step) => from + step * Math.sign(to - from));
}
