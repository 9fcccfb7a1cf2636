// Helpers for renderers that write Markdown. Platforms differ in what they read as markup, so each has its own
// patterns.

/** A zero-width space. It stops text from being read as markup, and does not change how the text looks. */
export const BREAK = '\u200b';

/** Puts `BREAK` after each match. Use it where a platform has no way to escape. */
export function withBreaks(text: string, pattern: RegExp): string {
  return text.replace(pattern, `$&${BREAK}`);
}

/** Some platforms strike out what lies between two single tildes, as in `3~5 days, 7~9 days`. */
export function hasTildePair(markdown: string): boolean {
  return markdown.indexOf('~') !== markdown.lastIndexOf('~');
}

/** Whether a platform that finds web addresses would take all of this one, and read nothing in it as markup. */
export function isPlainAddress(address: string): boolean {
  return /^(?:https?:\/\/|www\.)[^\s\\`*<>[\]]+$/i.test(address) && !/&#?\w+;/.test(address);
}

export const WRAPS = { strong: '**', em: '*', del: '~~' };

/** Every heading is of one modest size. */
export function styled(kind: keyof typeof WRAPS | 'heading', text: string): string {
  return kind === 'heading' ? `### ${text}` : WRAPS[kind] + text + WRAPS[kind];
}

/** Keeps the marks in an address from being read as markup. They must be ASCII. */
export function percentEncoded(address: string, marks: RegExp): string {
  return address.replace(marks, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** The language that a code block's opening fence names, if it is safe to write out again. */
export function fenceLanguage(info = ''): string {
  return /^[\w+#.-]{1,32}(?=\s|$)/.exec(info)?.[0] ?? '';
}
