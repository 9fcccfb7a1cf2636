/** A line that bash takes as exactly these words. */
export function commandLine(words: string[]): string {
  return words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ');
}
