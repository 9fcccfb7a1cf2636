// Markdown for WeCom, written afresh from the tree, so that it holds no tag, no image and no link behind a label. Pure.
import { code, literally } from '../../i18n/markdown.ts';
import type { TextPart } from '../contract.ts';
import { withLinesKept } from '../markdown/lines.ts';
import { isPlainAddress, styled, withBreaks } from '../markdown/marks.ts';
import { parseMarkdown } from '../markdown/parse.ts';
import { blocksAsText, inlineAsText, type TextStyle, toPlainText } from '../markdown/plain.ts';
import { tableWithPipes } from '../markdown/table.ts';

/** An underscore inside a word is no mark. A character reference may be completed by the text that follows. */
const MARK = /[\\*`~]|^#|&(?=#?\w+;|$)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gmu;
/** What could begin a tag or a link's target, perhaps together with the text that follows. */
const OPENING = /<(?!\s)|\](?=[(:\u200b]|$)/g;
/** Mentions, the tag that folds text away, and the apps' own links. WeCom may look for these even in code. */
const LIVE = /<(?=@|\/?think)|@(?=all\b|所有人)|(?:wxwork|weixin)(?=:\/)/gi;

function escaped(text: string): string {
  return withBreaks(text.replace(MARK, '\\$&'), OPENING);
}

const STYLE: TextStyle = {
  literal: (text, kind) => {
    if (kind === 'text') return escaped(text);
    if (kind === 'code') return literally(text);
    if (kind === 'link' && isPlainAddress(text)) return text;
    // A bare address just before it can swallow the first backtick, and what is inside is then live.
    return withBreaks(code(text), /<(?=[a-z/])|\](?=\()/gi);
  },
  mark: styled,
  table: (table) => tableWithPipes(table, (cell) => inlineAsText(cell, STYLE)),
};

/** Text that looks the same, but cannot mention anyone or trigger an action in the app. */
export function inert(text: string): string {
  return withBreaks(text.toWellFormed(), LIVE);
}

/** A bot has no plain kind of message, so words without formatting go as one block of code. */
export function render({ markdown, unformatted }: Pick<TextPart, 'markdown' | 'unformatted'>): string {
  if (unformatted) return inert(literally(toPlainText(markdown)));
  const text = blocksAsText(parseMarkdown(markdown), STYLE);
  return inert(text.trim() ? withLinesKept(text) : escaped(markdown));
}
