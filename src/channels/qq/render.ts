// Text as QQ should show it. Every mark in the result is one of ours, and every link shows its target. Pure.
import { code, literally } from '../../i18n/markdown.ts';
import { withLinesKept } from '../markdown/lines.ts';
import { hasTildePair, isPlainAddress, styled, withBreaks } from '../markdown/marks.ts';
import { parseMarkdown } from '../markdown/parse.ts';
import { blocksAsText, inlineAsText, type TextStyle, toPlainMessage } from '../markdown/plain.ts';
import { tableWithPipes } from '../markdown/table.ts';

/** Only what could be read as markup, since QQ's dialect is unpublished and a needless backslash might show. */
const MARKUP =
  /[\\`*]|~(?=~|$)|^~|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|<(?![\s\d=])|\](?=[(:]|$)|&(?=#?\w+;|$)|[#>=+-](?<=^ *.)/gmu;
/** The gap inside QQ's tags, which mention people and send commands, and inside its own links, which do too. */
const LIVE = /(?<=<)(?=@|#\d|qqbot-|emoji:|faceType)|(?<=@)(?=everyone)|(?<=mqq\w{0,20})(?=:\/\/)/gi;

function styleFor(markdown: string): TextStyle {
  const marks = hasTildePair(markdown) ? new RegExp(`~|${MARKUP.source}`, MARKUP.flags) : MARKUP;
  const style: TextStyle = {
    literal: (text, kind) => {
      if (kind === 'text') return text.replace(marks, '\\$&');
      if (kind === 'code') return literally(text);
      return kind === 'link' && isPlainAddress(text) ? text : code(text);
    },
    mark: (kind, rendered) => rendered && styled(kind === 'heading' ? 'strong' : kind, rendered),
    table: (table) => tableWithPipes(table, (cell) => inlineAsText(cell, style)),
  };
  return style;
}

/** QQ may obey a tag even in code or plain text, where no escape works. A zero-width space breaks it unseen. */
function inert(text: string): string {
  return withBreaks(text, LIVE);
}

export function toMarkdown(markdown: string): string {
  const style = styleFor(markdown);
  const text = blocksAsText(parseMarkdown(markdown), style).trim();
  return inert(withLinesKept(text) || style.literal(markdown, 'text'));
}

export function toText(markdown: string): string {
  return inert(toPlainMessage(markdown));
}

/** The dots of a domain, of a file name that looks like one, and of an IP address. */
const LINK_DOTS = /(?<=[\p{L}\p{N}_-])\.(?=[a-z]{2})|\b\d{1,3}(?:\.\d{1,3}){3}\b/giu;
const DOT_SUBSTITUTES = [...'∙⋅◦●◆'];

/**
 * How to get a text past the URL filter, and the note that must go with it. The stand-in for a dot is one
 * that the text does not hold, so a command can be read back exactly. Nothing if that would not help.
 */
export function linkWorkaround(text: string): { alter(text: string): string; note: string } | undefined {
  const dot = DOT_SUBSTITUTES.find((each) => !text.includes(each));
  if (!dot || text.search(LINK_DOTS) < 0) return undefined;
  return {
    alter: (words) => words.replace(LINK_DOTS, (found) => found.replaceAll('.', dot)),
    // A channel is not told the chat's language.
    note: `⚠️ QQ 不允许链接，上文的“${dot}”实为“.”\nQQ refuses links: each "${dot}" above is really "."`,
  };
}
