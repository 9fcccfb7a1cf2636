// Markdown as the blocks of a rich message, which is the only kind that has tables. Blocks hold no markup, so the
// source's characters stay text. Pure.
import { fenceLanguage } from '../markdown/marks.ts';
import { parseMarkdown } from '../markdown/parse.ts';
import { blocksAsText, inlineAsText, leavesOf } from '../markdown/plain.ts';
import { type Block, type Inline, isRegular, type Table } from '../markdown/tokens.ts';
import { LINKABLE } from './render.ts';

const MAX_COLUMNS = 20;
/** Telegram takes 500, and counts rows and a list's items. No line makes more than two. */
const MAX_LINES = 240;
const STYLES = { strong: 'bold', em: 'italic', del: 'strikethrough' } as const;

/** Nothing if the text has no table, or is over a rich message's limits. */
export function toRichMessage(markdown: string): object | undefined {
  const tokens = parseMarkdown(markdown.toWellFormed());
  const tables = tokens.flatMap(leavesOf).filter((each) => each.type === 'table');
  const fits = markdown.split('\n').length <= MAX_LINES && tables.every(({ header }) => header.length <= MAX_COLUMNS);
  return tables.length > 0 && fits ? { blocks: tokens.flatMap(blocksOf), skip_entity_detection: true } : undefined;
}

function blocksOf(token: Block): object[] {
  switch (token.type) {
    case 'space':
      return [];
    case 'hr':
      return [{ type: 'divider' }];
    case 'paragraph':
      return [{ type: 'paragraph', text: richText(token.tokens) }];
    case 'heading':
      // The two largest sizes fill a phone's screen.
      return [{ type: 'heading', size: Math.min(token.depth + 2, 6), text: richText(token.tokens) }];
    case 'code':
      return [{ type: 'pre', text: token.text, language: fenceLanguage(token.lang) || undefined }];
    case 'blockquote':
      return [{ type: 'blockquote', blocks: token.tokens.flatMap(blocksOf) }];
    case 'table':
      return [table(token)];
    case 'list': {
      // Telegram draws its own bullets, so any other numbers, and signs, are sent as text.
      if (!isRegular(token)) return [{ type: 'paragraph', text: blocksAsText([token]) }];
      const items = token.items.map(({ bullet, tokens }, index) => ({
        blocks: tokens.flatMap(blocksOf),
        ...(bullet !== '•' && { type: '1', value: index + 1 }),
      }));
      return [{ type: 'list', items }];
    }
  }
}

function table({ header, rows, align }: Table): object {
  const cells = [header, ...rows].map((row) =>
    row.map((cell, column) => ({
      text: cell.length > 0 ? richText(cell) : ' ',
      is_header: row === header || undefined,
      align: align[column] ?? 'left',
      valign: 'top',
    })),
  );
  return { type: 'table', is_bordered: true, cells };
}

function richText(tokens: Inline[]): unknown[] {
  return tokens.map((token) => {
    if (token.type === 'text') return token.text;
    if (token.type === 'codespan') return { type: 'code', text: token.text };
    if (token.type !== 'link') return { type: STYLES[token.type], text: richText(token.tokens) };
    if (!LINKABLE.test(token.href)) return inlineAsText([token]);
    return { type: 'url', url: token.href, text: inlineAsText(token.tokens).trim() || token.text };
  });
}
