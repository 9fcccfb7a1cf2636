// A history as plain text, which any model can read whatever it holds and however long it is. Pure.
import { NOTICE_TAG, OUTPUT_TAG, quoted } from '../blocks.ts';
import type { AssistantBlock, UserBlock } from '../models/contract.ts';
import type { Entry } from '../sessions/history.ts';
import { shortened, tokensIn } from './size.ts';

/** Not all text on the user's side is the person's: notices and late results come there too. */
function spoken(role: Entry['role'], text: string, tokens: number): string {
  const short = shortened(text, tokens);
  if (role === 'assistant') return `Agent: ${short}`;
  if (text.startsWith(`<${OUTPUT_TAG}>`)) return `Data: ${quoted(short)}`;
  return `${text.startsWith(`<${NOTICE_TAG}>`) ? 'Gateway' : 'User'}: ${short}`;
}

function lineFor(
  role: Entry['role'],
  block: UserBlock | AssistantBlock,
  most: { words: number; data: number },
): string[] {
  switch (block.type) {
    case 'text':
      return [spoken(role, block.text, most.words)];
    case 'call':
      return [`Agent calls ${block.name}: ${shortened(quoted(block.input), most.data)}`];
    case 'result':
      // Quoted, so that a line of output cannot pass for a line of the person's.
      return [`Tool ${block.failed ? 'error' : 'result'}: ${quoted(shortened(block.text, most.data))}`];
    case 'image':
      return ['User: [a picture]'];
    case 'reasoning':
      return [];
  }
}

/** One string for each block, with words and tool data each cut to so many tokens. */
export function transcriptOf(entries: Entry[], most: { words: number; data: number }): string[] {
  return entries.flatMap(({ role, blocks }) => blocks.flatMap((block) => lineFor(role, block, most)));
}

/** Packs lines into at most `count` pages. If there are more, the first and the latest are kept. */
export function pagesOf(lines: string[], tokens: number, count: number): string[] {
  const pages: { lines: string[]; tokens: number }[] = [];
  for (const line of lines) {
    const page = pages.at(-1);
    const length = tokensIn(line);
    if (!page || page.tokens + length > tokens) pages.push({ lines: [line], tokens: length });
    else {
      page.lines.push(line);
      page.tokens += length;
    }
  }
  const [first = '', ...rest] = pages.map((page) => page.lines.join('\n'));
  if (rest.length < count) return [first, ...rest];
  return [`${first}\n[A long stretch of the conversation is left out here.]`, ...rest.slice(1 - count)];
}
