/** An estimate without a tokeniser. A Chinese character is three bytes and about one token; English is about the same per byte. */
export function tokensIn(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / 3);
}
