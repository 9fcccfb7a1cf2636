import { parseMarkdown } from './parse.ts';
import { tableAsRecords } from './table.ts';
import type { Block, Emphasis, Inline, Link, Table } from './tokens.ts';

/** What a medium that is text, but not quite plain, adds to the layout. */
export interface TextStyle {
  /** Sees every character that the author wrote, once. */
  literal(text: string, kind: 'text' | 'codespan' | 'code' | 'link'): string;
  mark(kind: Emphasis['type'] | 'heading', rendered: string): string;
  /** A better layout than records, if there is one. */
  table?(table: Table): string | undefined;
}

const PLAIN: TextStyle = { literal: (text) => text, mark: (_, rendered) => rendered };

/** The same words with no markup. Code is exactly as written, and a link keeps its target. */
export function toPlainText(markdown: string): string {
  return blocksAsText(parseMarkdown(markdown), PLAIN);
}

/** The same for sending: platforms refuse a blank message, which is all that an empty code block would leave. */
export function toPlainMessage(markdown: string): string {
  const text = toPlainText(markdown);
  return text.trim() ? text : markdown;
}

export function blocksAsText(tokens: Block[], style = PLAIN): string {
  return joinBlocks(tokens, (token) => block(token, style));
}

export type ShownBlock = Exclude<Block, { type: 'space' }>;

/** Blocks are a line apart, or a blank line where the source has one. */
export function joinBlocks(tokens: Block[], render: (token: ShownBlock) => string): string {
  let text = '';
  let gap = '';
  for (const token of tokens) {
    if (token.type === 'space') gap &&= '\n\n';
    else {
      text += gap + render(token);
      gap = '\n';
    }
  }
  return text;
}

export function inlineAsText(tokens: Inline[], style = PLAIN): string {
  return tokens.map((token) => inline(token, style)).join('');
}

function block(token: ShownBlock, style: TextStyle): string {
  switch (token.type) {
    case 'paragraph':
      return inlineAsText(token.tokens, style);
    case 'code':
      return style.literal(token.text, 'code');
    case 'heading':
      return style.mark('heading', inlineAsText(token.tokens, style));
    case 'hr':
      return '────────';
    case 'blockquote':
      return hanging('│ ', '│ ', token.tokens, style);
    case 'list':
      return token.items
        .map(({ bullet, tokens }) => hanging(`${bullet} `, ' '.repeat(bullet.length + 1), tokens, style))
        .join(token.loose ? '\n\n' : '\n');
    case 'table':
      return style.table?.(token) ?? tableAsRecords(token, (cell) => inlineAsText(cell, style));
  }
}

/** The block itself, or for a list or quotation the blocks in it, at any depth. */
export function leavesOf(token: Block): Block[] {
  if (token.type === 'list') return token.items.flatMap(({ tokens }) => tokens.flatMap(leavesOf));
  return token.type === 'blockquote' ? token.tokens.flatMap(leavesOf) : [token];
}

/** Indents what is nested, unless there is code in it, which must stay fit to copy. */
function hanging(first: string, rest: string, tokens: Block[], style: TextStyle): string {
  const text = blocksAsText(tokens, style);
  const leaves = tokens.flatMap(leavesOf);
  if (!leaves.some(({ type }) => type === 'code')) return first + text.replace(/\n(?!\n)/g, `\n${rest}`);
  return tokens[0]?.type === 'code' ? `${first.trimEnd()}\n${text}` : first + text;
}

function inline(token: Inline, style: TextStyle): string {
  if (token.type === 'link') return link(token, style);
  if ('tokens' in token) return style.mark(token.type, inlineAsText(token.tokens, style));
  return style.literal(token.text, token.type);
}

/** Whether a link has words of its own, which do not just repeat its address. */
export function hasLabel({ tokens, text }: Link): boolean {
  return !['', text].includes(inlineAsText(tokens).trim());
}

function link(token: Link, style: TextStyle): string {
  const target = style.literal(token.text, 'link');
  return hasLabel(token) ? `${inlineAsText(token.tokens, style)} (${target})` : target;
}
