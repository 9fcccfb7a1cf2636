// Markdown in Discord's own dialect. All text is escaped, so each mark in the result is one of ours.
import { BREAK, fenceLanguage, percentEncoded, WRAPS } from '../markdown/marks.ts';
import { parseMarkdown } from '../markdown/parse.ts';
import { hasLabel, inlineAsText, joinBlocks, type ShownBlock } from '../markdown/plain.ts';
import { PHONE_WIDTH, tableAsGrid, tableAsRecords } from '../markdown/table.ts';
import type { Block, Inline, Link, List } from '../markdown/tokens.ts';

const MAX_HEADING_DEPTH = 3;
const SPECIAL = /[\\`*_~|[\]<]|:(?=\/\/|[\w+-]+:)|[#>+-](?<=^ *.)|\.(?<=^ *\d+.)/gm;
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

function blocks(tokens: Block[], nesting: Nesting): string {
  return joinBlocks(tokens, (token) => block(token, nesting));
}

function block(token: ShownBlock, nesting: Nesting): string {
  switch (token.type) {
    case 'code':
      return codeBlock(token.text, token.lang);
    case 'heading':
      return `${'#'.repeat(Math.min(token.depth, MAX_HEADING_DEPTH))} ${line(token.tokens).replaceAll('\n', ' ')}`;
    case 'blockquote': {
      const inner = blocks(token.tokens, { indent: '', quoted: true });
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
    case 'paragraph':
      return nesting.indent + line(token.tokens).replaceAll('\n', `\n${nesting.indent}`);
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
function list({ items, loose }: List, { indent, quoted }: Nesting): string {
  return items
    .map(({ bullet, tokens }) => {
      const inside = blocks(tokens, { indent: `${indent}    `, quoted });
      const staysOnLine = tokens[0]?.type === 'paragraph' || tokens[0]?.type === 'list';
      return `${indent}${escaped(bullet)} ${staysOnLine ? inside.trimStart() : `\n${inside}`}`;
    })
    .join(loose ? '\n\n' : '\n');
}

function line(tokens: Inline[]): string {
  return runs(tokens, [])
    .map(({ text, code }, index, all) => (code && all[index - 1]?.code ? BREAK + text : text))
    .join('');
}

/** `marks` are the styles already open, which a second of the same kind would close. */
function runs(tokens: Inline[], marks: string[]): Run[] {
  const all: Run[] = [];
  for (const run of tokens.flatMap((token) => inline(token, marks))) {
    const last = all.at(-1);
    if (last && !last.code && !run.code) last.text += run.text;
    else if (run.text) all.push(run);
  }
  return all;
}

function inline(token: Inline, marks: string[]): Run[] {
  switch (token.type) {
    case 'strong':
    case 'em':
    case 'del': {
      const mark = WRAPS[token.type];
      const inner = runs(token.tokens, [...marks, mark]);
      return marks.includes(mark) ? inner : inner.map((run) => styled(run, mark));
    }
    case 'codespan':
      return [{ text: codeSpan(token.text), code: true }];
    case 'link':
      return [{ text: link(token) }];
    case 'text':
      return [{ text: escaped(token.text) }];
  }
}

function styled(run: Run, mark: string): Run {
  return run.code ? run : { text: run.text.replace(/\S(?:.*\S)?/s, (words) => mark + words + mark) };
}

/** Angle brackets end the address exactly, and keep Discord from previewing it. */
function link(token: Link): string {
  if (!LINKABLE.test(token.href)) return escaped(inlineAsText([token]));
  const target = `<${percentEncoded(token.href, /[<>()*`|\\]|~(?=~)/g)}>`;
  if (!hasLabel(token)) return target;
  const label = inlineAsText(token.tokens).trim();
  const isMaskable = !LIKE_AN_ADDRESS.test(label) && escaped(label) === label && !label.includes('\n');
  return isMaskable ? `[${label}](${target})` : `${escaped(label)} (${target})`;
}
