/** V8 searches in linear time only for a text of up to 250 characters. */
const HEAD_LENGTH = 200;

/** For each prefix of `wanted`, the length of the longest shorter prefix that it ends with. */
function bordersOf(wanted: string): Int32Array {
  const borders = new Int32Array(wanted.length + 1);
  for (let at = 1, length = 0; at < wanted.length; at++) {
    while (length > 0 && wanted[at] !== wanted[length]) length = borders[length] ?? 0;
    if (wanted[at] === wanted[length]) length++;
    borders[at + 1] = length;
  }
  return borders;
}

/**
 * Where a text that is not empty occurs, overlaps included. `indexOf` can take minutes to look for a long text in a
 * repetitive one, so here it only finds the start, and Knuth-Morris-Pratt does the rest.
 */
export function* occurrences(text: string, wanted: string): Generator<number, undefined> {
  const head = wanted.slice(0, HEAD_LENGTH);
  const borders = bordersOf(wanted);
  for (let at = 0, matched = 0; at < text.length; ) {
    if (matched === 0) {
      const start = text.indexOf(head, at);
      if (start === -1) return;
      matched = head.length;
      at = start + matched;
    } else if (text.charCodeAt(at) === wanted.charCodeAt(matched)) {
      matched++;
      at++;
    } else matched = borders[matched] ?? 0;
    if (matched === wanted.length) {
      yield at - matched;
      matched = borders[matched] ?? 0;
    }
  }
}
