const MAX_WORDS = 1000;
const MAX_BRACES = 64;
/** Of all the words together. */
const MAX_LENGTH = 128 * 1024;

/**
 * Expands `a{b,c}` and `{1..3}` as bash does. `oddRange` gives the text for any other range, such as `1..9..2`.
 * Throws a `RangeError` when the result would be too big.
 */
export function expandBraces(pattern: string, oddRange: (range: string) => string): string[] {
  const expand = (part: string): string[] => expandBraces(part, oddRange);
  const opens = [...pattern.matchAll(/\\.|\{/gs)].filter(([text]) => text === '{');
  if (opens.length > MAX_BRACES) throw new RangeError('Too many braces');
  for (const { index } of opens) {
    const group = index === 0 && pattern[1] === '}' ? undefined : groupAt(pattern, index);
    if (!group) continue;
    const [first = '', second] = group.items;
    const middles = second === undefined ? (sequence(first) ?? [oddRange(first)]) : group.items.flatMap(expand);
    const ends = expand(pattern.slice(group.end));
    if (middles.length * ends.length > MAX_WORDS) throw new RangeError('Too many words');
    const words = middles.flatMap((middle) => ends.map((end) => pattern.slice(0, index) + middle + end));
    if (words.reduce((sum, word) => sum + word.length, 0) > MAX_LENGTH) throw new RangeError('Too much text');
    return words;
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
function sequence(range: string): string[] | undefined {
  const [from = '', to = ''] = range.split('..');
  if (/^(0|-?[1-9]\d{0,8})\.\.(0|-?[1-9]\d{0,8})$/.test(range)) return count(Number(from), Number(to)).map(String);
  if (!/^([a-z]\.\.[a-z]|[A-Z]\.\.[A-Z])$/.test(range)) return undefined;
  return count(from.charCodeAt(0), to.charCodeAt(0)).map((code) => String.fromCharCode(code));
}

function count(from: number, to: number): number[] {
  const length = Math.abs(to - from) + 1;
  if (length > MAX_WORDS) throw new RangeError('Too many words');
  return Array.from({ length }, (_, step) => from + step * Math.sign(to - from));
}
