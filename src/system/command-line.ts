/** A line that bash takes as exactly these words. */
export function commandLine(words: string[]): string {
  return words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ');
}

export function shellWord(word: string): string {
  if (process.platform === 'win32') return /^[\w./:=-]+$/.test(word) ? word : `"${word}"`;
  return /^[\w./:=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
