/** Edits between two words, where swapping neighbouring letters counts as one. */
function distance(from: string, to: string): number {
  let twoBack: number[] = [];
  let oneBack = Array.from({ length: to.length + 1 }, (_, column) => column);
  const cost = (row: number[], column: number): number => row[column] ?? Number.POSITIVE_INFINITY;
  for (let i = 1; i <= from.length; i++) {
    const row = [i];
    for (let j = 1; j <= to.length; j++) {
      const replace = cost(oneBack, j - 1) + Number(from[i - 1] !== to[j - 1]);
      const swap = from[i - 1] === to[j - 2] && from[i - 2] === to[j - 1] ? cost(twoBack, j - 2) + 1 : replace;
      row.push(Math.min(replace, swap, cost(oneBack, j) + 1, cost(row, j - 1) + 1));
    }
    [twoBack, oneBack] = [oneBack, row];
  }
  return cost(oneBack, to.length);
}

/** A word without the case, width and separators that people vary. */
export function folded(word: string): string {
  return word
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_-]/g, '');
}

/**
 * What `typed` most likely meant: a candidate that is a few typos away, or else one that contains it or is part of it.
 */
export function nearest(typed: string, candidates: readonly string[]): string | undefined {
  const word = folded(typed.slice(0, 64));
  const ranked = candidates
    .map((candidate) => ({ candidate, name: folded(candidate), typos: distance(word, folded(candidate)) }))
    .sort((a, b) => a.typos - b.typos);
  const allowed = Math.min(3, Math.max(1, Math.floor(word.length / 3)));
  const overlaps = (name: string): boolean =>
    Math.min(name.length, word.length) >= 3 && (name.includes(word) || word.includes(name));
  return (ranked.find(({ typos }) => typos <= allowed) ?? ranked.find(({ name }) => overlaps(name)))?.candidate;
}
