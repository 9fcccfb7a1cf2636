// Cuts a large content at places that depend only on the bytes just before them. After a small change, even one that moves
// all that follows, most pieces are the same as before, and need not be stored again.

/** A smaller content is stored whole. */
export const MAX_PIECE_BYTES = 128 * 1024;
const MIN_PIECE_BYTES = 16 * 1024;
/** A cut comes where the hash has only this many low bits set, which is once in 4,096 bytes. */
const CUT_BITS = 20;
const SCRAMBLE = 0x9e3779b1;

function endOfPiece(content: Buffer, start: number): number {
  const limit = Math.min(content.length, start + MAX_PIECE_BYTES);
  // Each step shifts it by one bit, so it depends on the last 32 bytes.
  let hash = 0;
  for (let at = start + MIN_PIECE_BYTES; at < limit; at++) {
    hash = ((hash << 1) + Math.imul((content[at] ?? 0) + 1, SCRAMBLE)) | 0;
    if (hash >>> CUT_BITS === 0) return at + 1;
  }
  return limit;
}

export function piecesOf(content: Buffer): Buffer[] {
  const pieces: Buffer[] = [];
  for (let start = 0, end = 0; start < content.length; start = end) {
    end = endOfPiece(content, start);
    pieces.push(content.subarray(start, end));
  }
  return pieces;
}
