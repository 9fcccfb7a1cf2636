// Markdown as Telegram's HTML. Every character of the source is escaped, so each tag in the result is one of ours.

import { fenceLanguage } from '../markdown/marks.ts';
import { parseMarkdown } from '../markdown/parse.ts';
import { inlineAsText, joinBlocks, type ShownBlock } from '../markdown/plain.ts';
import { PHONE_WIDTH, tableAsGrid, tableAsRecords } from '../markdown/table.ts';
import type { Block, Inline, Link, List } from '../markdown/tokens.ts';

const STYLE_TAGS = { strong: 'b', em: 'i', del: 's' } as const;
/** Any other scheme could mention a person or act in the app. A host with no dot is dropped by Telegram. */
export const LINKABLE = /^(?:https?:\/\/[^\s/.]+\.[^\s/]|mailto:)\S*$/i;

export function toHtml(markdown: string): string {
  const html = blocks(parseMarkdown(markdown));
  // Telegram refuses a message with nothing to see, such as an empty code block.
  return visibleText(html).trim() ? html : escaped(markdown);
}

/** What is left of `toHtml`'s result once Telegram has read the markup. */
export function visibleText(html: string): string {
  return html
    .replace(/<[^>]*>/g, '')
    .replaceAll('&lt;', '<')
    .replaceAll('&gt;', '>')
    .replaceAll('&amp;', '&');
}

function escaped(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

function blocks(tokens: Block[]): string {
  return joinBlocks(tokens, block);
}

function block(token: ShownBlock): string {
  switch (token.type) {
    case 'code':
      return codeBlock(token.text, token.lang);
    case 'heading':
      return styled('b', inlines(token.tokens));
    case 'blockquote':
      return `<blockquote>${blocks(token.tokens).replace(/<\/?blockquote>/g, '')}</blockquote>`;
    case 'list':
      return list(token);
    case 'table': {
      const grid = tableAsGrid(token, inlineAsText, PHONE_WIDTH);
      return grid ? codeBlock(grid) : tableAsRecords(token, inlines);
    }
    case 'hr':
      return '────────';
    case 'paragraph':
      return inlines(token.tokens);
  }
}

function codeBlock(code: string, info?: string): string {
  const language = fenceLanguage(info);
  return `<pre>${language ? `<code class="language-${language}">${escaped(code)}</code>` : escaped(code)}</pre>`;
}

function list({ items, loose }: List): string {
  return items.map(({ bullet, tokens }) => `${bullet} ${indented(blocks(tokens))}`).join(loose ? '\n\n' : '\n');
}

/** Code must stay fit to copy, so a block is passed over whole, and like a quote it starts at the margin. */
function indented(html: string): string {
  return html.replace(/<(pre|blockquote)>.*?<\/\1>|\n(?!\n|<pre>|<blockquote>)/gs, (found) =>
    found === '\n' ? '\n    ' : found,
  );
}

function inlines(tokens: Inline[]): string {
  return tokens.map(inline).join('');
}

function inline(token: Inline): string {
  switch (token.type) {
    case 'strong':
    case 'em':
    case 'del':
      return styled(STYLE_TAGS[token.type], inlines(token.tokens));
    case 'codespan':
      return `<code>${escaped(token.text)}</code>`;
    case 'link':
      return link(token);
    case 'text':
      return escaped(token.text);
  }
}

/** Code may not lie inside a style, so the style stops before it and goes on after it. */
function styled(tag: string, html: string): string {
  return html
    .split(/(<code>[^<]*<\/code>)/)
    .map((piece) => (!piece || piece.startsWith('<code>') ? piece : `<${tag}>${piece}</${tag}>`))
    .join('');
}

function link(token: Link): string {
  if (!LINKABLE.test(token.href)) return escaped(inlineAsText([token]));
  // A link can hold neither code nor another link.
  const label = inlines(token.tokens).replace(/<\/?(?:code|a)\b[^>]*>/g, '');
  const href = escaped(token.href);
  return `<a href="${href.replaceAll('"', '&quot;')}">${visibleText(label).trim() ? label : escaped(token.text)}</a>`;
}
