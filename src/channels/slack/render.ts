// Markdown as rich text blocks. Their text holds no markup, so nothing is escaped and nothing can become a mention.
import { parseMarkdown } from '../markdown/parse.ts';
import { blocksAsText, hasLabel, inlineAsText, leavesOf, toPlainMessage } from '../markdown/plain.ts';
import { tableAsRecords } from '../markdown/table.ts';
import type { Block, Inline, Link, Table } from '../markdown/tokens.ts';

const STYLES = { strong: 'bold', em: 'italic', del: 'strike' } as const;
const MAX_TABLE = { rows: 100, columns: 20 };
const LINKABLE = /^https?:\/\/[^\s/]\S{0,2000}$/i;
/** A label that could pass for another address than the link's. */
const LIKE_AN_ADDRESS = /:\/\/|\w\.[a-z]{2}/i;

type Style = Partial<Record<'bold' | 'italic' | 'strike' | 'code', true>>;
type Span = { type: 'text'; text: string; style?: Style } | { type: 'link'; url: string; text: string; style?: Style };

interface Paragraph {
  type: 'rich_text_section' | 'rich_text_quote' | 'rich_text_preformatted';
  elements: Span[];
}

interface RichText {
  type: 'rich_text';
  elements: Paragraph[];
}

interface TableBlock {
  type: 'table';
  rows: RichText[][];
  column_settings: { align: string; is_wrapped: true }[];
}

export type ContentBlock = RichText | TableBlock;

/** A message may have one table. Any other is written as a list. */
export function toBlocks(markdown: string): ContentBlock[] {
  const tokens = parseMarkdown(markdown.toWellFormed());
  const table = tokens.find(fitsTableBlock);
  const at = table ? tokens.indexOf(table) : tokens.length;
  const blocks = [
    ...richText(tokens.slice(0, at)),
    ...(table ? [tableBlock(table)] : []),
    ...richText(tokens.slice(at + 1)),
  ];
  return blocks.length > 0 ? blocks : toPlainBlocks(markdown);
}

export function toPlainBlocks(markdown: string): ContentBlock[] {
  return [oneParagraph(text(toPlainMessage(markdown).toWellFormed()))];
}

export function hasLink(blocks: ContentBlock[]): boolean {
  return blocks
    .flatMap((block) => (block.type === 'table' ? block.rows.flat() : block))
    .some(({ elements }) => elements.some((each) => each.elements.some(({ type }) => type === 'link')));
}

function fitsTableBlock(token: Block): token is Block & Table {
  return token.type === 'table' && token.rows.length < MAX_TABLE.rows && token.header.length <= MAX_TABLE.columns;
}

function tableBlock({ header, rows, align }: Table): TableBlock {
  return {
    type: 'table',
    rows: [header, ...rows].map((row) => row.map((cell) => oneParagraph(spans(cell)))),
    column_settings: align.map((side) => ({ align: side ?? 'left', is_wrapped: true })),
  };
}

/** Slack refuses an empty text. */
function oneParagraph(elements: Span[]): RichText {
  return {
    type: 'rich_text',
    elements: [{ type: 'rich_text_section', elements: elements.length > 0 ? elements : text(' ') }],
  };
}

function richText(tokens: Block[]): RichText[] {
  const layout = new Layout();
  layout.add(tokens, 'rich_text_section', '');
  return layout.paragraphs.length > 0 ? [{ type: 'rich_text', elements: layout.paragraphs }] : [];
}

/** Slack's paragraphs cannot nest, and its lists number themselves. So bullets and indents are text. */
class Layout {
  readonly paragraphs: Paragraph[] = [];
  /** What goes between the last text and the next, if they share a paragraph. */
  #gap = '\n';

  add(tokens: Block[], type: Paragraph['type'], indent: string): void {
    for (const token of tokens) {
      if (token.type === 'space') this.#gap = '\n\n';
      else if (token.type === 'blockquote') this.add(token.tokens, 'rich_text_quote', '');
      else if (token.type === 'code') this.#addCode(token.text);
      else if (token.type !== 'list') this.#write(type, indent, lineOf(token));
      else
        for (const [index, item] of token.items.entries()) {
          if (token.loose && index > 0) this.#gap = '\n\n';
          this.#write(type, indent, text(`${item.bullet} `));
          if (item.tokens.flatMap(leavesOf).length > 0) this.#gap = '';
          this.add(item.tokens, type, `${indent}    `);
        }
    }
  }

  #addCode(code: string): void {
    if (code.trim()) this.paragraphs.push({ type: 'rich_text_preformatted', elements: text(code) });
    this.#gap = '\n';
  }

  #write(type: Paragraph['type'], indent: string, line: Span[]): void {
    if (line.length === 0) return;
    const last = this.paragraphs.at(-1);
    const paragraph = last?.type === type ? last : { type, elements: [] };
    if (paragraph !== last) this.paragraphs.push(paragraph);
    const lead = paragraph === last ? this.#gap && this.#gap + indent : indent;
    for (const span of [...text(lead), ...line]) {
      const previous = paragraph.elements.at(-1);
      if (previous && isPlain(previous) && isPlain(span)) previous.text += span.text;
      else paragraph.elements.push(span);
    }
    this.#gap = '\n';
  }
}

function isPlain({ type, style }: Span): boolean {
  return type === 'text' && !style;
}

function lineOf(token: Block): Span[] {
  if (token.type === 'paragraph') return spans(token.tokens);
  if (token.type === 'heading') return spans(token.tokens, { bold: true });
  return text(token.type === 'table' ? tableAsRecords(token, inlineAsText) : blocksAsText([token]));
}

function text(words: string, style?: Style): Span[] {
  return words ? [{ type: 'text', text: words, style }] : [];
}

function spans(tokens: Inline[], style?: Style): Span[] {
  return tokens.flatMap((token) => {
    if (token.type === 'link') return link(token, style);
    if ('tokens' in token) return spans(token.tokens, { ...style, [STYLES[token.type]]: true });
    return text(token.text, token.type === 'codespan' ? { ...style, code: true } : style);
  });
}

function link(token: Link, style?: Style): Span[] {
  if (!LINKABLE.test(token.href)) return text(inlineAsText([token]), style);
  const to = (words: string): Span => ({ type: 'link', url: token.href, text: words, style });
  if (!hasLabel(token)) return [to(token.text)];
  const label = inlineAsText(token.tokens).trim();
  return LIKE_AN_ADDRESS.test(label)
    ? [...text(`${label} (`, style), to(token.text), ...text(')', style)]
    : [to(label)];
}
