// All the text of some HTML, with its links, and with tabs between the cells of a table.
import { compile, type FormatCallback } from 'html-to-text';

const MAX_SPELLED_START = 1000;

const cell: FormatCallback = (element, walk, builder) => {
  walk(element.children, builder);
  builder.addLiteral('\t');
};

const picture: FormatCallback = ({ attribs }, _, builder) => {
  const isTracker = Number(attribs?.width) <= 1 || Number(attribs?.height) <= 1;
  if (!isTracker) builder.addInline(attribs?.alt ? `[Picture: ${attribs.alt}]` : '[Picture]');
};

/** The library would count from NaN where a browser counts from 1, and has no letters or Roman numerals for some starts. */
const numbered: FormatCallback = (element, walk, builder, options) => {
  const given = Number.parseInt(element.attribs?.start, 10);
  const start = Number.isSafeInteger(given) ? given : 1;
  const type = start >= 1 && start <= MAX_SPELLED_START ? element.attribs?.type : '1';
  element.attribs = { start: String(start), type };
  builder.options.formatters?.orderedList?.(element, walk, builder, options);
};

const absolute = (link: string, base?: string): string => URL.parse(link, base)?.href ?? link;

const oneBreak = { leadingLineBreaks: 1, trailingLineBreaks: 1 };

const convert = compile({
  wordwrap: false,
  limits: { maxInputLength: Number.POSITIVE_INFINITY },
  formatters: { cell, picture, numbered },
  selectors: [
    { selector: 'a', options: { hideLinkHrefIfSameAsText: true, linkBrackets: ['<', '>'], pathRewrite: absolute } },
    { selector: 'img', format: 'picture' },
    { selector: 'ol', format: 'numbered' },
    { selector: 'tr', format: 'block', options: oneBreak },
    ...['td', 'th'].map((selector) => ({ selector, format: 'cell' })),
    // Word and Outlook put a paragraph in every cell.
    ...['td > p', 'td > div', 'th > p'].map((selector) => ({
      selector,
      format: 'inlineSurround',
      options: { suffix: ' ' },
    })),
    ...['s', 'del', 'strike'].map((selector) => ({
      selector,
      format: 'inlineSurround',
      options: { prefix: '[Struck out: ', suffix: ']' },
    })),
    ...['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((selector) => ({ selector, options: { uppercase: false } })),
    ...['title', 'svg', 'template'].map((selector) => ({ selector, format: 'skip' })),
  ],
}) as (html: string, address?: string) => string;

/** `address` is where it came from, for its relative links. */
export function htmlText(html: string, address?: string): string {
  return convert(html, address)
    .split('\n')
    .map((line) => line.replace(/ ?\t ?/g, '\t').trimEnd())
    .join('\n')
    .replace(/\n{3,}/g, '\n\n');
}
