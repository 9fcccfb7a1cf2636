// Markdown as DingTalk shows it. Nothing here writes a link, an image or a tag, so any in the result can be broken. Pure.
import { clipped } from '../../i18n/format.ts';
import { code, literally } from '../../i18n/markdown.ts';
import { withLinesKept } from '../markdown/lines.ts';
import { hasTildePair, isPlainAddress, styled, withBreaks } from '../markdown/marks.ts';
import { parseMarkdown } from '../markdown/parse.ts';
import { blocksAsText, type TextStyle, toPlainMessage } from '../markdown/plain.ts';

/** Stands for a line end in code, while the others are doubled. */
const KEPT_LINE_END = '\0';
const TITLE_LENGTH = 40;

/** Marks between a word's letters vanish when it is shown. */
const despiteMarks = (word: string): string => [...word].map((letter) => `${letter}[*~\`]*`).join('');
/** A tap on a `dtmd:` link sends a message in the reader's name, such as an approval. */
const APP_SCHEME = new RegExp(`(?:${despiteMarks('dtmd')}|${despiteMarks('dingtalk')})(?=:[*~\`]*/)|dtmd(?=:)`, 'gi');
/** The same links in the form of a web address. */
const APP_HOST = new RegExp(`${despiteMarks('applink')}(?=\\.[*~\`]*${despiteMarks('dingtalk')})`, 'gi');
/** Everyone, a phone number or an id. Only a message's `at` field is known to notify, so `@decorator` stays fit to copy. */
const MENTION = /@(?=all\b|所有人|\+?\d{5})/gi;
/** The start of a link's target, a tag or a character reference. */
const OPENING = /\](?=[(:])|<(?=[a-z!/?])|&(?=#?\w+;)/gi;
/** What would be read as a mark. An underscore inside a word is not. */
const MARK = /[\\*`]|~(?=~)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;
const LAYOUT = /[\n\t]| {2}|^(?:[ >]|(?:#+|[-+]|\d+[.)]) )/;

/** Text that looks the same, but cannot mention anyone or trigger an action in the app. */
export function inert(text: string): string {
  return [APP_SCHEME, APP_HOST, MENTION].reduce(withBreaks, text.toWellFormed());
}

function styleFor(markdown: string): TextStyle {
  const marks = new RegExp(`${MARK.source}|^#${hasTildePair(markdown) ? '|~' : ''}`, 'gmu');
  return {
    literal: (written, kind) => {
      const text = written.replaceAll(KEPT_LINE_END, '\ufffd');
      if (kind === 'text') return text.replace(marks, '\\$&');
      if (kind === 'code') return literally(text).replaceAll('\n', KEPT_LINE_END);
      return kind === 'link' && isPlainAddress(text) ? text : code(text);
    },
    mark: styled,
  };
}

export function toMarkdown(markdown: string): string {
  const text = blocksAsText(parseMarkdown(markdown), styleFor(markdown))
    // DingTalk joins lines that have no blank one between them, and would take an indent for code.
    .replace(/\n+( *)/g, (_, indent: string) => `\n\n${'\u00a0'.repeat(indent.length)}`)
    .replaceAll(KEPT_LINE_END, '\n');
  return withBreaks(inert(text.trim() ? withLinesKept(text) : markdown), OPENING);
}

export function toText(markdown: string): string {
  return inert(toPlainMessage(markdown));
}

/** What a notification and the list of chats show. */
export function titleOf(markdown: string): string {
  const [line = ''] = toText(markdown).trim().split('\n');
  return withBreaks(clipped(line, TITLE_LENGTH), OPENING);
}

/** DingTalk documents neither code nor bare addresses. These are the ones that an app without them would alter. */
export function fragileCode(markdown: string): string[] {
  const found: string[] = [];
  blocksAsText(parseMarkdown(markdown), {
    literal: (text, kind) => {
      const marked = kind !== 'text' && (text.search(MARK) >= 0 || text.search(OPENING) >= 0);
      if (marked || (kind === 'code' && LAYOUT.test(text))) found.push(text);
      return text;
    },
    mark: (_, text) => text,
  });
  return found;
}
