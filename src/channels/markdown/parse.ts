// One reading of Markdown for every channel and the console. It follows GFM, except where GFM would change a number, a
// name or a path. Libraries do change them, and take quadratic time on some texts; here the time is linear.
import { plain } from '../../i18n/markdown.ts';
import { parseInline } from './inline.ts';
import { readTable, startsTable } from './read-table.ts';
import { type Block, type BlockContent, type ListItem, literal, merged } from './tokens.ts';

/** Each level of lists and quotations reads its lines again. Deeper than this, they stay as text. */
const MAX_DEPTH = 12;
const TAB = 4;

const FENCE = /^( {0,3})(?:(`{3,})(?!`)([^`]*)|(~{3,})(?!~)((?!.*~~~).*))$/s;
const HEADING = /^ {0,3}(#{1,6})[ \t]+(\S.*)$/s;
const UNDERLINE = /^ {0,3}(?:(={3,})|-{3,})[ \t]*$/;
/** Five stars with spaces between them are a cron schedule. */
const RULE = /^ {0,3}(?:-{3,}|\*{3,}|_{3,}|- - -|\* \* \*)[ \t]*$/;
const QUOTE = /^ {0,3}>(?:[ \t]|$)/;
/** `> 5 GB` is a comparison, but `> 1. First` quotes a list. */
const COMPARISON = /^ {0,3}> [-+$¥￥€£]?\d(?!\d*[.)] )/;
const ITEM = /^( {0,3})([-+*](?![ \t]+\*(?:[ \t/]|$))|\d{1,9}[.)])(?:( {1,4}|\t)(?=\S)|[ \t](?=\s*\S))/;
/** After a bullet, this makes it the sign in a sum. */
const ONLY_NUMBERS = /^\d[\d\s.,%=+*/×÷()-]*$/;
const CHECKBOX = /^\[([ xX])\] +(?=\S)/;

/** What starts at a line, and the index of the first line after it. */
type BlockMatch = [content: BlockContent, end: number] | undefined;

export function parseMarkdown(markdown: string): Block[] {
  return blocksOf(markdown.replace(/\r\n?/g, '\n').replace(/\n$/, '').split('\n'), 0);
}

function blocksOf(lines: string[], depth: number): Block[] {
  const blocks: Block[] = [];
  for (let at = 0; at < lines.length; ) {
    const [content, end] =
      readSpace(lines, at) ??
      readFence(lines, at) ??
      readIndentedCode(lines, at) ??
      readLine(lines, at) ??
      (depth < MAX_DEPTH ? (readQuote(lines, at, depth) ?? readList(lines, at, depth)) : undefined) ??
      readTable(lines, at, startsBlock) ??
      readParagraph(lines, at);
    if (content.type === 'code' && isCaption(content.lang)) {
      blocks.push({ type: 'paragraph', tokens: [literal(content.lang)], raw: plain(content.lang) });
      content.lang = /^[a-z]+(?=[: ])/i.exec(content.lang)?.[0] ?? '';
    }
    blocks.push(Object.assign(content, { raw: lines.slice(at, end).join('\n') }));
    at = end;
  }
  return blocks;
}

/** A file's name or a number after the opening fence would be lost, since only a language is kept from there. */
function isCaption(info: string): boolean {
  return /[\d./\\\u0080-\uffff]/.test(info.replace(/^[a-z][\w+#-]*/i, ''));
}

/** The index of the first line from `at` on that does not belong. */
function endOf(lines: string[], at: number, belongs: (line: string, index: number) => boolean): number {
  let end = at;
  while (end < lines.length && belongs(lines[end] ?? '', end)) end++;
  return end;
}

function isBlank(line: string): boolean {
  return !/\S/.test(line);
}

function indentOf(line: string): number {
  let columns = 0;
  for (const character of line) {
    if (character !== ' ' && character !== '\t') break;
    columns += character === ' ' ? 1 : TAB - (columns % TAB);
  }
  return columns;
}

/** Takes up to `columns` of indentation away. Tabs after those stay tabs, which a Makefile needs. */
function dedented(line: string, columns: number): string {
  let at = 0;
  let taken = 0;
  for (; taken < columns && (line[at] === ' ' || line[at] === '\t'); at++) {
    taken += line[at] === ' ' ? 1 : TAB - (taken % TAB);
  }
  return ' '.repeat(Math.max(0, taken - columns)) + line.slice(at);
}

/** The end of the lines from `at` on that are indented by `columns` or more. Blank lines count only between them. */
function indentedEnd(lines: string[], at: number, columns: number): number {
  let end = endOf(lines, at, (line) => isBlank(line) || indentOf(line) >= columns);
  while (end > at && isBlank(lines[end - 1] ?? '')) end--;
  return end;
}

function startsBlock(lines: string[], at: number): boolean {
  const line = lines[at] ?? '';
  return isBlank(line) || [FENCE, HEADING, RULE, ITEM].some((start) => start.test(line)) || startsQuote(lines, at);
}

function startsQuote(lines: string[], at: number): boolean {
  const isQuoted = (line = ''): boolean => QUOTE.test(line) && !COMPARISON.test(line);
  const isAlone = !QUOTE.test(lines[at + 1] ?? '') && lines[at]?.trim() === '>';
  return QUOTE.test(lines[at] ?? '') && !isAlone && (isQuoted(lines[at]) || isQuoted(lines[at + 1]));
}

function readSpace(lines: string[], at: number): BlockMatch {
  const end = endOf(lines, at, isBlank);
  return end > at ? [{ type: 'space' }, end] : undefined;
}

/** A block that is never closed, as while a reply streams in, runs to the end. */
function readFence(lines: string[], at: number): BlockMatch {
  const [, indent, ticks, afterTicks, tildes, afterTildes] = FENCE.exec(lines[at] ?? '') ?? [];
  const fence = ticks ?? tildes;
  if (indent === undefined || !fence) return undefined;
  const end = endOf(lines, at + 1, (line) => !/^ {0,3}(`+|~+)[ \t]*$/.exec(line)?.[1]?.startsWith(fence));
  const code = lines.slice(at + 1, end).map((line) => dedented(line, indent.length));
  return [{ type: 'code', lang: (afterTicks ?? afterTildes ?? '').trim(), text: code.join('\n') }, end + 1];
}

function readIndentedCode(lines: string[], at: number): BlockMatch {
  if (indentOf(lines[at] ?? '') < TAB) return undefined;
  const end = indentedEnd(lines, at, TAB);
  const code = lines.slice(at, end).map((line) => dedented(line, TAB));
  return [{ type: 'code', lang: '', text: code.join('\n') }, end];
}

/** A rule or a heading. */
function readLine(lines: string[], at: number): BlockMatch {
  const line = lines[at] ?? '';
  if (RULE.test(line)) return [{ type: 'hr' }, at + 1];
  const [, hashes, words] = HEADING.exec(line.trimEnd()) ?? [];
  if (!hashes || !words) return undefined;
  const title = hashes.length > 1 && words.endsWith(` ${hashes}`) ? words.slice(0, -hashes.length).trimEnd() : words;
  return [{ type: 'heading', depth: hashes.length, tokens: parseInline(title) }, at + 1];
}

function readQuote(lines: string[], at: number, depth: number): BlockMatch {
  if (!startsQuote(lines, at)) return undefined;
  const end = endOf(lines, at, (line) => QUOTE.test(line));
  const inside = lines.slice(at, end).map((line) => line.replace(QUOTE, ''));
  return [{ type: 'blockquote', tokens: blocksOf(inside, depth + 1) }, end];
}

function readList(lines: string[], at: number, depth: number): BlockMatch {
  const isNumbered = (index: number): boolean => /^ *\d/.test(lines[index] ?? '');
  const items: ListItem[] = [];
  let loose = false;
  let end = at;
  for (let next = at; isNumbered(next) === isNumbered(at); next = endOf(lines, end, isBlank)) {
    const read = readItem(lines, next, depth);
    if (!read) break;
    loose ||= next > end;
    items.push(read[0]);
    end = read[1];
  }
  return items.length > 0 ? [{ type: 'list', loose, items }, end] : undefined;
}

/** Models often indent by two spaces under `1.`, so that is enough for a line to belong to the item. */
function readItem(lines: string[], at: number, depth: number): [item: ListItem, end: number] | undefined {
  const line = lines[at] ?? '';
  const [opening, indent = '', marker = ''] = ITEM.exec(line) ?? [];
  if (!opening || RULE.test(line)) return undefined;
  const end = indentedEnd(lines, at + 1, indent.length + 2);
  const rest = lines.slice(at + 1, end);
  const widest = opening.endsWith('\t') ? TAB : opening.length;
  const margin = rest.reduce((least, each) => (isBlank(each) ? least : Math.min(least, indentOf(each))), widest);
  const first = line.slice(opening.length);
  const tokens = blocksOf([first, ...rest.map((each) => dedented(each, margin))], depth + 1);
  const [head] = tokens;
  const box = CHECKBOX.exec(first);
  if (box && head?.type === 'paragraph' && head.tokens[0]?.type === 'text') {
    const words = head.tokens[0].text.replace(/^\[.\] +/, box[1] === ' ' ? '☐ ' : '☑ ');
    head.tokens = merged([literal(words), ...head.tokens.slice(1)]);
  }
  const bullet = /^[-*]$/.test(marker) && !ONLY_NUMBERS.test(first) ? '•' : marker;
  return [{ raw: lines.slice(at, end).join('\n'), bullet, tokens }, end];
}

function readParagraph(lines: string[], at: number): NonNullable<BlockMatch> {
  const end = endOf(
    lines,
    at + 1,
    (line, index) => !UNDERLINE.test(line) && !startsBlock(lines, index) && !startsTable(lines, index),
  );
  const words = lines.slice(at, end).map((line) => line.replace(/^[ \t]+/, '').trimEnd());
  const tokens = parseInline(words.join('\n'));
  const underline = UNDERLINE.exec(lines[end] ?? '');
  if (!underline) return [{ type: 'paragraph', tokens }, end];
  return [{ type: 'heading', depth: underline[1] ? 1 : 2, tokens }, end + 1];
}
