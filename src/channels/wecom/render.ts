// Markdown for WeCom, written afresh from the tree, so that it holds no tag, no image and no link behind a label. Pure.
import type { Tokens } from 'marked';
import { code, literally } from '../../i18n/markdown.ts';
import type { TextPart } from '../contract.ts';
import { broken, styled } from '../markdown/marks.ts';
import { childrenOf, parseMarkdown } from '../markdown/parse.ts';
import { blocksAsText, inlineAsText, type TextStyle, toPlainText } from '../markdown/plain.ts';

/** An underscore inside a word is no mark. A character reference may be completed by the text that follows. */
const MARK = /[\\*`~]|&(?=#?\w+;|$)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;
/** What could begin a tag or a link's target, perhaps together with the text that follows. */
const OPENING = /<(?!\s)|\](?=[(:\u200b]|$)/g;
/** Mentions, the tag that folds text away, and the apps' own links. WeCom may look for these even in code. */
const LIVE = /<(?=@|\/?think)|@(?=all\b|所有人)|(?:wxwork|weixin)(?=:\/)/gi;
const WEB_ADDRESS = /^https?:\/\/[^\s<\]`\\]+$/i;

function escaped(text: string): string {
  return broken(text.replace(MARK, '\\$&'), OPENING);
}

function unescaped(text: string): string {
  return text.replace(/\\(.)|([<\]])\u200b/g, '$1$2');
}

function row(cells: Tokens.TableCell[]): string {
  return `| ${cells.map((cell) => inlineAsText(childrenOf(cell), STYLE).replaceAll('|', '\\|')).join(' | ')} |`;
}

const STYLE: TextStyle = {
  literal: escaped,
  mark: (kind, text) => {
    switch (kind) {
      case 'code':
        return literally(unescaped(text));
      case 'codespan':
        // A bare address just before it can swallow the first backtick, and what is inside is then live.
        return broken(code(unescaped(text)), /<(?=[a-z/])|\](?=\()/gi);
      case 'link':
        return WEB_ADDRESS.test(unescaped(text)) ? unescaped(text) : text;
      default:
        return styled(kind, text);
    }
  },
  table: ({ header, rows }) => [row(header), `|${' --- |'.repeat(header.length)}`, ...rows.map(row)].join('\n'),
};

/** The same words to the eye, unable to mention anyone or to act for the reader. */
export function inert(text: string): string {
  return broken(text.toWellFormed(), LIVE);
}

/** A bot has no plain kind of message, so words without formatting go as one block of code. */
export function render({ markdown, unformatted }: Pick<TextPart, 'markdown' | 'unformatted'>): string {
  if (unformatted) return inert(literally(toPlainText(markdown)));
  const text = blocksAsText(parseMarkdown(markdown), STYLE);
  return inert(text.trim() ? text : escaped(markdown));
}
