// WeChat renders Markdown whether asked to or not, and knows no backslash escapes: a_b_c.pdf shows as abc.pdf.
// So a word that only looks like markup is sent as inline code, where every character is kept.

import { code, literally } from '../../../i18n/markdown.ts';
import { withLinesKept } from '../../markdown/lines.ts';
import { hasTildePair, percentEncoded, styled } from '../../markdown/marks.ts';
import { parseMarkdown } from '../../markdown/parse.ts';
import { blocksAsText, inlineAsText, type TextStyle } from '../../markdown/plain.ts';
import { type Block, type Inline, literal, merged, type Table } from '../../markdown/tokens.ts';

/** ASCII only, since Chinese has no spaces to end a word at. */
const WORD = /([!-~]+)/;
const LOOKS_LIKE_MARKUP = /[*_`\\]|\][(:]|<[a-z/!?]|&#?\w+;/i;
const OPENS_A_BLOCK = /^(#+$|>)/;

const STYLE: TextStyle = {
  literal: (text, kind) => {
    if (kind === 'text') return text;
    if (kind === 'code') return literally(text);
    // A web address stays one that can be tapped.
    const isAddress = kind === 'link' && /^(?:https?:\/\/|www\.)/i.test(text) && !/&#?\w+;/.test(text);
    return isAddress ? percentEncoded(text, /[*_`\\<>[\]]/g) : code(text);
  },
  mark: styled,
  table,
};

export function toMarkdown(markdown: string): string {
  const tildes = hasTildePair(markdown);
  const isAtRisk = (word: string): boolean => LOOKS_LIKE_MARKUP.test(word) || (tildes && word.includes('~'));
  const blocks = parseMarkdown(markdown).map((block) => withInlines(block, (tokens) => guarded(tokens, isAtRisk)));
  const rendered = blocksAsText(blocks, STYLE);
  // An empty text is refused.
  return rendered.trim() ? withLinesKept(rendered) : code(markdown);
}

/** Nothing if a cell holds a pipe, which could not be escaped. */
function table({ header, rows }: Table): string | undefined {
  const cells = [header, ...rows].map((row) => row.map((cell) => inlineAsText(cell, STYLE)));
  if (cells.flat().some((cell) => cell.includes('|'))) return undefined;
  const rule = header.map(() => '---');
  return cells
    .toSpliced(1, 0, rule)
    .map((row) => `| ${row.join(' | ')} |`)
    .join('\n');
}

function withInlines(block: Block, change: (tokens: Inline[]) => Inline[]): Block {
  const nested = (blocks: Block[]): Block[] => blocks.map((each) => withInlines(each, change));
  switch (block.type) {
    case 'list':
      return { ...block, items: block.items.map((item) => ({ ...item, tokens: nested(item.tokens) })) };
    case 'blockquote':
      return { ...block, tokens: nested(block.tokens) };
    case 'table':
      return { ...block, header: block.header.map(change), rows: block.rows.map((row) => row.map(change)) };
    default:
      return 'tokens' in block ? { ...block, tokens: change(block.tokens) } : block;
  }
}

function guarded(tokens: Inline[], isAtRisk: (word: string) => boolean): Inline[] {
  const inlines = merged(withoutItalics(tokens)).flatMap((token) => {
    if (token.type === 'text') return guardedWords(token.text, isAtRisk);
    return 'tokens' in token ? { ...token, tokens: guarded(token.tokens, isAtRisk) } : token;
  });
  // The backticks of two neighbours would run together.
  const isCode = (token?: Inline): boolean => token?.type === 'codespan' || token?.type === 'link';
  return inlines.flatMap((token, index) =>
    isCode(token) && isCode(inlines[index - 1]) ? [literal(' '), token] : token,
  );
}

/** Around Chinese, the marks of italics are shown as they are. */
function withoutItalics(tokens: Inline[]): Inline[] {
  return tokens.flatMap((token) => (token.type === 'em' ? withoutItalics(token.tokens) : token));
}

function guardedWords(text: string, isAtRisk: (word: string) => boolean): Inline[] {
  const pieces = text.split(WORD).filter(Boolean);
  return pieces.map((piece, index) => {
    const startsLine = (pieces[index - 1] ?? '\n').endsWith('\n');
    return isAtRisk(piece) || (startsLine && OPENS_A_BLOCK.test(piece))
      ? { type: 'codespan', text: piece }
      : literal(piece);
  });
}
