// A preview shows only the end of a reply, and is drawn again every second, so the rest is not worth splitting.
import { literally } from '../../i18n/markdown.ts';
import { fenceLanguage } from './marks.ts';
import { parseMarkdown } from './parse.ts';
import type { Block } from './tokens.ts';

/** About the last `length` characters, as Markdown of its own: code keeps its fence, and rows their header. */
export function tailOf(markdown: string, length: number): string {
  if (markdown.length <= length) return markdown;
  const blocks = parseMarkdown(markdown.trimEnd()).map((block) => shortened(block, length));
  return lastOf(blocks, length);
}

function shortened(block: Block, length: number): string {
  if (block.type === 'code') return literally(block.text.slice(-length), fenceLanguage(block.lang));
  if (block.raw.length <= length) return block.raw;
  if (block.type === 'list') {
    const items = block.items.map(({ raw }) => raw);
    return lastOf(items, length).slice(-length);
  }
  if (block.type !== 'table') return block.raw.slice(-length);
  const [header = '', rule = '', ...rows] = block.raw.split('\n');
  return [header, rule, lastOf(rows, length)].join('\n').slice(-2 * length);
}

/** The last lines that fit, and at least one. */
function lastOf(lines: string[], length: number): string {
  let room = length;
  const tooMany = lines.findLastIndex((line) => {
    room -= line.length + 1;
    return room < 0;
  });
  return lines.slice(Math.min(tooMany + 1, lines.length - 1)).join('\n');
}
