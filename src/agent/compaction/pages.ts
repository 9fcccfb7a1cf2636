// Fits a history into a few requests. Tool data goes first, then the agent's words, and the person's last. Pure.

import { tokensIn } from '../models/tokens.ts';
import type { Entry } from '../sessions/history.ts';
import { type TokenLimits, transcriptOf } from './transcript.ts';

/** What was left out of the summary's input. Each value includes the ones before it. */
export type Omitted = 'nothing' | 'tools' | 'replies' | 'middle';

const USUAL_PAGES = 4;
/** The person's own words are worth more requests. */
const MAX_PAGES = 12;

/** The first that fits is taken. */
const STEPS: (TokenLimits & { pages: number; omitted: Omitted })[] = [
  { agent: Number.POSITIVE_INFINITY, data: 500, pages: USUAL_PAGES, omitted: 'nothing' },
  { agent: Number.POSITIVE_INFINITY, data: 80, pages: USUAL_PAGES, omitted: 'tools' },
  { agent: Number.POSITIVE_INFINITY, data: 0, pages: USUAL_PAGES, omitted: 'tools' },
  { agent: 100, data: 0, pages: USUAL_PAGES, omitted: 'replies' },
  { agent: 0, data: 0, pages: MAX_PAGES, omitted: 'replies' },
];

/** A line that is longer than a page goes on in the next, under the same speaker. */
function piecesOf(line: string, tokens: number): string[] {
  const count = Math.ceil(tokensIn(line) / tokens);
  if (count <= 1) return [line];
  const [bytes, speaker] = [Buffer.from(line), line.slice(0, line.indexOf(':'))];
  const edge = (index: number): number => {
    let at = Math.floor((bytes.length * index) / count);
    // These bytes are the inside of a character.
    while (((bytes[at] ?? 0) & 0xc0) === 0x80) at--;
    return at;
  };
  return Array.from({ length: count }, (_, index) => {
    const piece = bytes.toString('utf8', edge(index), edge(index + 1));
    return index === 0 ? piece : `${speaker} (continued): ${piece}`;
  });
}

function packed(lines: string[], tokens: number): string[] {
  const pages: { lines: string[]; tokens: number }[] = [];
  for (const line of lines.flatMap((each) => piecesOf(each, tokens))) {
    const page = pages.at(-1);
    const length = tokensIn(line);
    if (!page || page.tokens + length > tokens) pages.push({ lines: [line], tokens: length });
    else {
      page.lines.push(line);
      page.tokens += length;
    }
  }
  return pages.map((page) => page.lines.join('\n'));
}

/** Pages of about `tokens` each. If even the person's words need too many, the first and the latest are kept. */
export function pagesOf(entries: Entry[], tokens: number): { pages: string[]; omitted: Omitted } {
  let pages: string[] = [];
  for (const step of STEPS) {
    pages = packed(transcriptOf(entries, step), tokens);
    if (pages.length <= step.pages) return { pages: pages.length > 0 ? pages : [''], omitted: step.omitted };
  }
  const first = `${pages[0]}\n[A long stretch of the conversation is left out here.]`;
  return { pages: [first, ...pages.slice(1 - MAX_PAGES)], omitted: 'middle' };
}
