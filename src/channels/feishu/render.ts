// Markdown written out again for a card. A card reads tags such as <at>, so every mark in the result is one of ours.

import { percentEncoded, WRAPS } from '../markdown/marks.ts';
import { inlineAsText, type ShownBlock } from '../markdown/plain.ts';
import { type Block, type Inline, isRegular, type Link, type List, type Table } from '../markdown/tokens.ts';

const RULES = { left: ':---', center: ':---:', right: '---:' } as const;
/** A colon opens an emoji's name, and ends the scheme of a link into the app. */
const LIVE = /[\\`*_~[\]<>&#|$]|:(?!\s)|(?<=www)\.|!$|[-+=](?<=^ *.)|[.)](?<=^ *\d+.)/gim;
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
export function toMarkdown(tokens: Block[]): string {
  // A list needs no blank line before it, and one would spread out the list that it is nested in.
  const gapAfter = ({ type }: Block, next?: Block): string =>
    type === 'paragraph' && next?.type === 'list' ? '\n' : '\n\n';
  return tokens
    .map((token, index) => (token.type === 'space' ? '' : block(token) + gapAfter(token, tokens[index + 1])))
    .join('')
    .trimEnd();
}

function block(token: ShownBlock): string {
  switch (token.type) {
    case 'code':
      return `\`\`\`${/^[\w+#-]{1,32}/.exec(token.lang)?.[0] ?? ''}\n${token.text}\n\`\`\``;
    case 'heading':
      // The two largest sizes fill a phone's screen.
      return `${'#'.repeat(Math.min(token.depth + 2, 6))} ${inlines(token.tokens)}`;
    case 'blockquote':
      return toMarkdown(token.tokens).replace(/^/gm, '> ');
    case 'list':
      return list(token);
    case 'table':
      return table(token);
    case 'hr':
      return '---';
    case 'paragraph':
      return inlines(token.tokens);
  }
}

/** A card numbers its lists itself, so any other numbers, and signs, are sent as text. */
function list(token: List): string {
  if (isRegular(token)) {
    const item = (bullet: string, inside: string): string =>
      bullet + inside.replaceAll('\n', `\n${' '.repeat(bullet.length)}`);
    return token.items.map(({ bullet, tokens }) => item(`${bullet.replace('•', '-')} `, toMarkdown(tokens))).join('\n');
  }
  const isSimple = token.items.every(({ tokens }) => tokens.length === 1 && tokens[0]?.type === 'paragraph');
  const isText = (first?: Block): boolean =>
    first?.type === 'paragraph' || (first?.type === 'list' && !isRegular(first));
  return token.items
    .map(({ bullet, tokens }) => escaped(bullet) + (isText(tokens[0]) ? ' ' : '\n\n') + toMarkdown(tokens))
    .join(isSimple ? '\n' : '\n\n');
}

function table({ header, align, rows }: Table): string {
  const rule = align.map((side) => (side ? RULES[side] : '---'));
  return [header.map(inlines), rule, ...rows.map((row) => row.map(inlines))]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}

function inlines(tokens: Inline[]): string {
  return tokens.map(inline).join('');
}

function inline(token: Inline): string {
  switch (token.type) {
    case 'strong':
    case 'em':
    case 'del':
      return styled(WRAPS[token.type], inlines(token.tokens));
    case 'codespan':
      return isInertCode(token.text) && !/[`|]|^ | $/.test(token.text) ? `\`${token.text}\`` : escaped(token.text);
    case 'link':
      return link(token);
    case 'text':
      return escaped(token.text);
  }
}

/** A mark beside punctuation, as in `**注意：**`, counts only with a space on its far side. */
function styled(mark: string, content: string): string {
  const gap = (edge: RegExp): string => (edge.test(content) ? ' ' : '');
  return `${gap(/^(?![*~])[\p{P}\p{S}]/u)}${mark}${content}${mark}${gap(/(?![*~])[\p{P}\p{S}]$/u)}`;
}

/** An image is a link too: a card takes only uploaded ones. */
function link(token: Link): string {
  // A card may read `&amp;` in a target as `&`, and then open another address.
  if (!LINKABLE.test(token.href) || /&#?\w+;/.test(token.href)) return escaped(inlineAsText([token]));
  const target = percentEncoded(token.href, /[()<>\\`|"]/g);
  return `[${escaped(inlineAsText(token.tokens) || token.text)}](${target})`;
}
