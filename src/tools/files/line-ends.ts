// The model reads and writes LF. These carry its changes over to a file with any line ends, mixed ones too.

/** A lone CR ends a line only in a file that has no LF. */
function lineEndIn(text: string): RegExp {
  return text.includes('\n') ? /\r?\n/g : /\r/g;
}

export function withLf(text: string): string {
  return text.includes('\r') ? text.replace(lineEndIn(text), '\n') : text;
}

/** The number, from 1, of the line that holds `index` in a text with LF. */
export function lineAt(text: string, index: number): number {
  let line = 1;
  for (let at = text.indexOf('\n'); at !== -1 && at < index; at = text.indexOf('\n', at + 1)) line++;
  return line;
}

/** Where the character at `index` of `withLf(text)` is in `text`. */
function originalIndex(text: string, index: number): number {
  let original = index;
  for (let at = text.indexOf('\r\n'); at !== -1 && at < original; at = text.indexOf('\r\n', at + 2)) original++;
  return original;
}

/** Replaces a range of `withLf(text)`. New lines end like the line they start in, and the rest is untouched. */
export function spliced(text: string, start: number, end: number, replacement: string): string {
  const from = originalIndex(text, start);
  const pattern = lineEndIn(text);
  pattern.lastIndex = from;
  // A failed match resets the pattern, so a last line without a line end uses that of the first line.
  const lineEnd = (pattern.exec(text) ?? pattern.exec(text))?.[0];
  const fitted = lineEnd ? replacement.replace(/\r?\n/g, lineEnd) : replacement;
  return text.slice(0, from) + fitted + text.slice(originalIndex(text, end));
}

/** `next` with the line ends of `old`: a line that stays keeps its own, and a new one ends like the line above. */
export function withLineEndsOf(old: string, next: string): string {
  const ends = old.match(lineEndIn(old));
  if (!ends) return next;
  let current: string = ends[0];
  if (ends.every((end) => end === current)) return next.replace(/\r?\n/g, current);
  const lines = old.split(lineEndIn(old));
  const endsByLine = new Map<string | undefined, string[]>();
  for (let index = ends.length - 1; index >= 0; index--) {
    const stack = endsByLine.get(lines[index]) ?? [];
    stack.push(ends[index] ?? current);
    endsByLine.set(lines[index], stack);
  }
  return next
    .split(/\r?\n/)
    .map((line, index, all) => {
      current = endsByLine.get(line)?.pop() ?? current;
      return index < all.length - 1 ? line + current : line;
    })
    .join('');
}
