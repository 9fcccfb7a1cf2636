// For a platform on which streamed text cannot be changed, only added to. Pure.
import { parseMarkdown } from './parse.ts';
import type { Block } from './tokens.ts';

/** Whole sentences, up to the first character that could open some markup. */
const PLAIN_SENTENCES = /^[^*_~`[<\\|&]*(?:[。！？]|[.!?](?=\s))/;

/** The start of an unfinished text that will almost certainly look the same once the rest is written. */
export function settledPart(markdown: string): string {
  const blocks = parseMarkdown(markdown.trimEnd());
  const last = blocks.pop();
  return [...blocks.map(({ raw }) => raw), last ? settledIn(last) : ''].join('\n').trimEnd();
}

function settledIn(block: Block): string {
  if (block.type === 'paragraph') return PLAIN_SENTENCES.exec(block.raw)?.[0] ?? '';
  if (block.type !== 'list') return '';
  const finished = block.items.slice(0, -1).map(({ raw }) => raw.trimEnd());
  return finished.join(block.loose ? '\n\n' : '\n');
}
