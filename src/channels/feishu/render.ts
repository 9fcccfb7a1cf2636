// Markdown written out again for a card. A card reads tags such as <at>, so every mark in the result is one of ours.

import type { Tokens } from 'marked';
import { percentEncoded, WRAPS } from '../markdown/marks.ts';
import { childrenOf, type Token } from '../markdown/parse.ts';
import { inlineAsText } from '../markdown/plain.ts';

const RULES = { left: ':---', center: ':---:', right: '---:' } as const;
/** A colon opens an emoji's name, and ends the scheme of a link into the app. */
const LIVE = /[\\`*_~[\]<>&#|$]|:(?!\s)|(?<=www)\.|!$|(?<=^ *)[-+=]|(?<=^ *\d+)[.)]/gim;
/** An `applink` address acts in the app instead of opening a page. */
const LINKABLE = /^https?:\/\/(?!applink\.)[a-z\d-]+(?:\.[a-z\d-]+)+(?::\d+)?(?:[/?#]\S*)?$/i;

/** Nothing can be escaped inside code, so code is left to the card only if nothing in it could be read as markup. */
export function isInertCode(code: string): boolean {
  return !/<\s*[a-z/@]|&#?\w+;|```/i.test(code);
}

function entity(mark: string): string {
  return `&#${mark.charCodeAt(0)};`;
}

function escaped(text: string): string {
  return text.replace(LIVE, entity);
}

/** Code blocks must have passed `isInertCode`. */
export function toMarkdown(tokens: Token[]): string {
  return tokens
    .filter(({ type }) => type !== 'space')
    .map((token) =>
      token.type === 'checkbox' ? inline(token) : `${block(token)}${token.type === 'text' ? '\n' : '\n\n'}`,
    )
    .join('')
    .trimEnd();
}

function block(token: Token): string {
  switch (token.type) {
    case 'code':
      return `\`\`\`${/^[\w+#-]{1,32}/.exec(token.lang ?? '')?.[0] ?? ''}\n${token.text}\n\`\`\``;
    case 'heading':
      // The two largest sizes fill a phone's screen.
      return `${'#'.repeat(Math.min(token.depth + 2, 6))} ${inlines(token)}`;
    case 'blockquote':
      return toMarkdown(childrenOf(token)).replace(/^/gm, '> ');
    case 'list':
      return token.items
        .map((item, index) => listItem(item, token.ordered ? `${Number(token.start) + index}. ` : '- '))
        .join('\n');
    case 'table':
      return table(token);
    case 'hr':
      return '---';
    default:
      return inline(token);
  }
}

function listItem(item: Tokens.ListItem, bullet: string): string {
  return bullet + toMarkdown(childrenOf(item)).replaceAll('\n', `\n${' '.repeat(bullet.length)}`);
}

function table({ header, align, rows }: Tokens.Table): string {
  const rule = align.map((side) => (side ? RULES[side] : '---'));
  return [header.map(inlines), rule, ...rows.map((row) => row.map(inlines))]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}

function inlines(parent: Parameters<typeof childrenOf>[0]): string {
  return childrenOf(parent).map(inline).join('');
}

function inline(token: Token): string {
  switch (token.type) {
    case 'strong':
    case 'em':
    case 'del':
      return styled(WRAPS[token.type], inlines(token));
    case 'escape':
      return entity(token.text);
    case 'codespan':
      return isInertCode(token.text) && !/[`|]|^ | $/.test(token.text) ? `\`${token.text}\`` : escaped(token.text);
    case 'link':
    case 'image':
      return link(token);
    default:
      return 'tokens' in token && token.tokens ? inlines(token) : escaped(inlineAsText([token]));
  }
}

/** A mark beside punctuation, as in `**注意：**`, counts only with a space on its far side. */
function styled(mark: string, content: string): string {
  const gap = (edge: RegExp): string => (edge.test(content) ? ' ' : '');
  return `${gap(/^(?![*~])[\p{P}\p{S}]/u)}${mark}${content}${mark}${gap(/(?![*~])[\p{P}\p{S}]$/u)}`;
}

/** An image is a link too: a card takes only uploaded ones. */
function link(token: Tokens.Link | Tokens.Image): string {
  if (!LINKABLE.test(token.href)) return escaped(inlineAsText([token]));
  const target = percentEncoded(token.href, /[()<>\\`|"]/g);
  return `[${escaped(inlineAsText(childrenOf(token)) || token.href)}](${target})`;
}
