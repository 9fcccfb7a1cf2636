// WeChat renders Markdown whether asked to or not, and knows no backslash escapes: a_b_c.pdf shows as abc.pdf.
// So a word that only looks like markup is sent as inline code, where every character is kept.

import type { Tokens } from 'marked';
import { code, literally } from '../../../i18n/markdown.ts';
import { percentEncoded } from '../../markdown/marks.ts';
import { childrenOf, literal, parseMarkdown, type Token } from '../../markdown/parse.ts';
import { blocksAsText, inlineAsText, type TextStyle } from '../../markdown/plain.ts';

/** ASCII only, since Chinese has no spaces to end a word at. */
const WORD = /([!-~]+)/;
const LOOKS_LIKE_MARKUP = /[*_`\\]|~.*~|\]\(|<[a-z/!?]|&#?\w+;/i;
const OPENS_A_BLOCK = /^(#+$|>)/;

const MARKS: Record<Parameters<TextStyle['mark']>[0], (text: string) => string> = {
  strong: (text) => `**${text}**`,
  // Around Chinese, the marks of italics are shown as they are.
  em: (text) => text,
  del: (text) => `~~${text}~~`,
  heading: (text) => `### ${text}`,
  codespan: code,
  code: (text) => literally(text),
  link: (address) => percentEncoded(address, /[*_`\\<>[\]]/g),
};

const STYLE: TextStyle = { literal: (text) => text, mark: (kind, text) => MARKS[kind](text), table };

export function toMarkdown(markdown: string): string {
  const rendered = blocksAsText(parseMarkdown(markdown).map(guarded), STYLE);
  // An empty text is refused.
  return rendered.trim() ? rendered : code(markdown);
}

/** Nothing if a cell holds a pipe, which could not be escaped. */
function table({ header, rows }: Tokens.Table): string | undefined {
  const cells = [header, ...rows].map((row) => row.map((cell) => inlineAsText(childrenOf(cell), STYLE)));
  if (cells.flat().some((cell) => cell.includes('|'))) return undefined;
  const rule = header.map(() => '---');
  return cells
    .toSpliced(1, 0, rule)
    .map((row) => `| ${row.join(' | ')} |`)
    .join('\n');
}

function guarded(token: Token): Token {
  const inside = <Parent extends { tokens?: Tokens.Generic[] }>(parent: Parent): Parent => ({
    ...parent,
    tokens: guardedInlines(childrenOf(parent)),
  });
  switch (token.type) {
    case 'list':
      return { ...token, items: token.items.map((item) => ({ ...item, tokens: childrenOf(item).map(guarded) })) };
    case 'blockquote':
      return { ...token, tokens: childrenOf(token).map(guarded) };
    case 'table':
      return { ...token, header: token.header.map(inside), rows: token.rows.map((row) => row.map(inside)) };
    case 'link':
    case 'image':
      return 'autolink' in token || token.text === token.href ? token : inside(token);
    default:
      return 'tokens' in token && token.tokens ? inside(token) : token;
  }
}

function guardedInlines(tokens: Token[]): Token[] {
  const inlines = inRuns(tokens).flatMap((token) =>
    token.type === 'text' ? guardedWords(token.text) : guarded(token),
  );
  // The backticks of two neighbours would run together.
  return inlines.flatMap((token, index) =>
    token.type === 'codespan' && inlines[index - 1]?.type === 'codespan' ? [literal(' '), token] : token,
  );
}

/** Joins text with its escapes, so that words are seen whole. */
function inRuns(tokens: Token[]): Token[] {
  const runs: Token[] = [];
  for (const token of tokens.flatMap((each) => (each.type === 'em' ? inRuns(childrenOf(each)) : each))) {
    const last = runs.at(-1);
    if (token.type !== 'text' && token.type !== 'escape') runs.push(token);
    else if (last?.type === 'text') last.text += token.text;
    else runs.push(literal(token.text));
  }
  return runs;
}

function guardedWords(text: string): Token[] {
  const pieces = text.split(WORD).filter(Boolean);
  return pieces.map((piece, index) => {
    const startsLine = /\n *$/.test(pieces[index - 1] ?? '\n');
    const isAtRisk = LOOKS_LIKE_MARKUP.test(piece) || (startsLine && OPENS_A_BLOCK.test(piece));
    return isAtRisk ? { type: 'codespan', raw: piece, text: piece } : literal(piece);
  });
}
