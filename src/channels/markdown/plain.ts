import type { Tokens } from 'marked';
import { childrenOf, parseMarkdown, type Token } from './parse.ts';
import { tableAsRecords } from './table.ts';

/** What a medium that is text, but not quite plain, adds to the layout. */
export interface TextStyle {
  /** Sees every character that the author wrote, once. */
  literal(text: string): string;
  mark(kind: 'strong' | 'em' | 'del' | 'codespan' | 'code' | 'heading' | 'link', rendered: string): string;
  /** A better layout than records, if there is one. */
  table?(table: Tokens.Table): string | undefined;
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

export function blocksAsText(tokens: Token[], style: TextStyle): string {
  return joinBlocks(tokens, (token) => block(token, style));
}

/** Blocks are a line apart, or a blank line where the source has one. A checkbox stays on its item's line. */
export function joinBlocks(tokens: Token[], render: (token: Token) => string): string {
  let text = '';
  let gap = '';
  for (const token of tokens) {
    if (token.type === 'space') gap &&= '\n\n';
    else {
      text += gap + render(token);
      gap = token.type === 'checkbox' ? '' : '\n';
    }
  }
  return text;
}

export function inlineAsText(tokens: Token[], style = PLAIN): string {
  return tokens.map((token) => inline(token, style)).join('');
}

function block(token: Token, style: TextStyle): string {
  switch (token.type) {
    case 'code':
      return style.mark('code', style.literal(token.text));
    case 'heading':
      return style.mark('heading', inlineAsText(childrenOf(token), style));
    case 'hr':
      return '────────';
    case 'blockquote':
      return hanging('│ ', '│ ', childrenOf(token), style);
    case 'list':
      return token.items
        .map((item, index) => {
          const bullet = token.ordered ? `${Number(token.start) + index}. ` : '• ';
          return hanging(bullet, ' '.repeat(bullet.length), childrenOf(item), style);
        })
        .join(token.loose ? '\n\n' : '\n');
    case 'table':
      return style.table?.(token) ?? tableAsRecords(token, (cell) => inlineAsText(cell, style));
    default:
      return inline(token, style);
  }
}

function holdsCode(token: Token): boolean {
  if (token.type === 'list') return token.items.flatMap(childrenOf).some(holdsCode);
  return token.type === 'code' || (token.type === 'blockquote' && childrenOf(token).some(holdsCode));
}

/** Indents what is nested, unless there is code in it, which must stay fit to copy. */
function hanging(first: string, rest: string, tokens: Token[], style: TextStyle): string {
  const text = blocksAsText(tokens, style);
  if (!tokens.some(holdsCode)) return first + text.replace(/\n(?!\n)/g, `\n${rest}`);
  return tokens[0]?.type === 'code' ? `${first.trimEnd()}\n${text}` : first + text;
}

function inline(token: Token, style: TextStyle): string {
  switch (token.type) {
    case 'strong':
    case 'em':
    case 'del':
      return style.mark(token.type, inlineAsText(childrenOf(token), style));
    case 'codespan':
      return style.mark('codespan', style.literal(token.text));
    case 'link':
    case 'image':
      return link(token, style);
    case 'br':
      return '\n';
    case 'checkbox':
      return token.checked ? '☑ ' : '☐ ';
    default:
      if ('tokens' in token && token.tokens) return inlineAsText(childrenOf(token), style);
      return style.literal('text' in token ? token.text : token.raw);
  }
}

function link(token: Tokens.Link | Tokens.Image, style: TextStyle): string {
  const label = inlineAsText(childrenOf(token), style);
  if ('autolink' in token || token.text === token.href) return style.mark('link', label);
  const target = style.mark('link', style.literal(token.href));
  return label && token.href ? `${label} (${target})` : label || target;
}
