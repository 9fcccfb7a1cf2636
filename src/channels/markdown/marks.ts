// For platforms that are sent Markdown written afresh. What is live differs by platform, so each has its own patterns.

/** Has no width, so what it breaks still reads exactly as it was written. */
export const BREAK = '\u200b';

/** Puts a break after each match, for where a platform has no escape. */
export function broken(text: string, live: RegExp): string {
  return text.replace(live, `$&${BREAK}`);
}

export function withoutBackslashes(escaped: string): string {
  return escaped.replace(/\\(.)/g, '$1');
}

const WRAPS = { strong: '**', em: '*', del: '~~' };

/** Every heading is of one modest size. */
export function styled(kind: keyof typeof WRAPS | 'heading', text: string): string {
  return kind === 'heading' ? `### ${text}` : WRAPS[kind] + text + WRAPS[kind];
}
