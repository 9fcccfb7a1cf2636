type Sequence = string | Buffer | readonly unknown[];

/** Texts and bytes are compared natively, this much at a time, since a loop over megabytes is slow. */
const BLOCK = 4096;

function isSameBlock(a: Sequence, atA: number, b: Sequence, atB: number): boolean {
  if (typeof a === 'string' && typeof b === 'string') return a.slice(atA, atA + BLOCK) === b.slice(atB, atB + BLOCK);
  return Buffer.isBuffer(a) && Buffer.isBuffer(b) && a.compare(b, atB, atB + BLOCK, atA, atA + BLOCK) === 0;
}

/** How much two texts, buffers or lists have in common at the start, and how much of the rest at the end. */
export function sharedEnds(a: Sequence, b: Sequence): { head: number; tail: number } {
  const shorter = Math.min(a.length, b.length);
  let head = 0;
  while (head + BLOCK <= shorter && isSameBlock(a, head, b, head)) head += BLOCK;
  while (head < shorter && a[head] === b[head]) head++;
  let tail = 0;
  while (head + tail + BLOCK <= shorter && isSameBlock(a, a.length - tail - BLOCK, b, b.length - tail - BLOCK))
    tail += BLOCK;
  while (head + tail < shorter && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail++;
  return { head, tail };
}
