// Markdown in Discord's own dialect. All text is escaped, so each mark in the result is one of ours.
import type { Tokens } from 'marked';
import { BREAK, fenceLanguage, percentEncoded, WRAPS } from '../markdown/marks.ts';
import { childrenOf, parseMarkdown, type Token } from '../markdown/parse.ts';
import { inlineAsText } from '../markdown/plain.ts';
import { PHONE_WIDTH, tableAsGrid, tableAsRecords } from '../markdown/table.ts';

const DEEPEST_HEADING = 3;
const SPECIAL = /[\\`*_~|[\]<]|:(?=\/\/|[\w+-]+:)|(?<=^ *)[#>+-]|(?<=^ *\d+)\./gm;
const LINKABLE = /^https?:\/\/[^\s/]\S*$/i;
/** A label that could pass for another address than the link's. */
const LIKE_AN_ADDRESS = /:\/\/|\w\.[a-z]{2}/i;

/** Discord ends a style at its mark even inside code, so code is kept apart and never styled. */
interface Run {
  text: string;
  code?: boolean;
}

/** Code and quotations start at the margin, whatever they are nested in. */
interface Nesting {
  indent: string;
  quoted: boolean;
}

export function toMarkdown(markdown: string): string {
  const rendered = blocks(parseMarkdown(markdown), { indent: '', quoted: false });
  // Discord refuses a message with nothing in it.
  return (rendered.trim() ? rendered : escaped(markdown)).toWellFormed();
}

export function escaped(text: string): string {
  return text.replace(SPECIAL, '\\$&').replace(/@(?=everyone|here)/g, `@${BREAK}`);
}

function blocks(tokens: Token[], nesting: Nesting, bullet?: string): string {
  let text = bullet ?? '';
  let gap = '';
  for (const token of tokens) {
    if (token.type === 'space') gap &&= '\n\n';
    else if (token.type === 'checkbox') text += inlineAsText([token]);
    else {
      const rendered = block(token, nesting);
      const followsBullet = bullet && !gap;
      const isProse = token.type === 'text' || token.type === 'paragraph';
      text += followsBullet ? (isProse ? rendered.trimStart() : `\n${rendered}`) : gap + rendered;
      gap = '\n';
    }
  }
  return text;
}

function block(token: Token, nesting: Nesting): string {
  switch (token.type) {
    case 'code':
      return codeBlock(token.text, token.lang);
    case 'heading':
      return `${'#'.repeat(Math.min(token.depth, DEEPEST_HEADING))} ${line(childrenOf(token)).replaceAll('\n', ' ')}`;
    case 'blockquote': {
      const inner = blocks(childrenOf(token), { indent: '', quoted: true });
      return nesting.quoted ? inner : `> ${inner.replaceAll('\n', '\n> ')}`;
    }
    case 'list':
      return list(token, nesting);
    case 'table': {
      const grid = tableAsGrid(token, inlineAsText, PHONE_WIDTH);
      return grid ? codeBlock(grid) : tableAsRecords(token, line);
    }
    case 'hr':
      return '────────';
    default:
      return nesting.indent + line([token]).replaceAll('\n', `\n${nesting.indent}`);
  }
}

/** Any three backticks end a block, however long its fence. An empty one would run on into the next. */
function codeBlock(code: string, info?: string): string {
  const safe = code.replace(/`{3,}/g, (run) => [...run].join(BREAK));
  return `\`\`\`${fenceLanguage(info)}\n${safe.trim() ? safe : safe + BREAK}\n\`\`\``;
}

function codeSpan(code: string): string {
  if (!code.includes('`')) return `\`${code}\``;
  const safe = code.replace(/`(?=`)|`$/g, `\`${BREAK}`).replace(/^`/, `${BREAK}\``);
  return `\`\`${safe}\`\``;
}

/** Discord's own lists renumber their items, so the bullets are text. */
function list({ items, ordered, start, loose }: Tokens.List, { indent, quoted }: Nesting): string {
  return items
    .map((item, index) => {
      const bullet = ordered ? `${Number(start) + index}\\. ` : '• ';
      return blocks(childrenOf(item), { indent: `${indent}    `, quoted }, indent + bullet);
    })
    .join(loose ? '\n\n' : '\n');
}

function line(tokens: Token[]): string {
  return runs(tokens, [])
    .map(({ text, code }, index, all) => (code && all[index - 1]?.code ? BREAK + text : text))
    .join('');
}

/** `marks` are the styles already open, which a second of the same kind would close. */
function runs(tokens: Token[], marks: string[]): Run[] {
  const all: Run[] = [];
  for (const run of joinedText(tokens).flatMap((token) => inline(token, marks))) {
    const last = all.at(-1);
    if (last && !last.code && !run.code) last.text += run.text;
    else if (run.text) all.push(run);
  }
  return all;
}

/** Neighbouring text is escaped as one, since `@` and `everyone` can arrive apart. */
function joinedText(tokens: Token[]): (Token | string)[] {
  const joined: (Token | string)[] = [];
  for (const token of tokens) {
    const isText = token.type !== 'codespan' && !('tokens' in token && token.tokens);
    const before = isText && typeof joined.at(-1) === 'string' ? joined.pop() : '';
    joined.push(isText ? `${before}${inlineAsText([token])}` : token);
  }
  return joined;
}

function inline(token: Token | string, marks: string[]): Run[] {
  if (typeof token === 'string') return [{ text: escaped(token) }];
  switch (token.type) {
    case 'strong':
    case 'em':
    case 'del': {
      const mark = WRAPS[token.type];
      const inner = runs(childrenOf(token), [...marks, mark]);
      return marks.includes(mark) ? inner : inner.map((run) => styled(run, mark));
    }
    case 'codespan':
      return [{ text: codeSpan(token.text), code: true }];
    case 'link':
    case 'image':
      return [{ text: link(token) }];
    default:
      return runs('tokens' in token ? childrenOf(token) : [], marks);
  }
}

function styled(run: Run, mark: string): Run {
  return run.code ? run : { text: run.text.replace(/\S(?:.*\S)?/s, (words) => mark + words + mark) };
}

/** Angle brackets end the address exactly, and keep Discord from previewing it. */
function link(token: Tokens.Link | Tokens.Image): string {
  if (!LINKABLE.test(token.href)) return escaped(inlineAsText([token]));
  const target = `<${percentEncoded(token.href, /[<>()*`|\\]|~(?=~)/g)}>`;
  const label = inlineAsText(childrenOf(token)).trim();
  if (!label || label === token.href || 'autolink' in token) return target;
  const isMaskable = !LIKE_AN_ADDRESS.test(label) && escaped(label) === label && !label.includes('\n');
  return isMaskable ? `[${label}](${target})` : `${escaped(label)} (${target})`;
}
