// Reads a GFM table, without dropping the cells that a row has too many.
import { parseInline } from './inline.ts';
import { maskOf } from './mask.ts';
import { type BlockContent, type Inline, literal, type Table } from './tokens.ts';

/** Some layouts repeat the header for each row. A table that would grow by more than this stays as text. */
const MAX_GROWTH = 20;
const RULE_CELL = /^(:?)-+(:?)$/;

/** The cells between the pipes of `masked`, which is `line` with the same or fewer pipes. */
function cellsAt(line: string, masked: string): string[] {
  let start = 0;
  const cells = masked
    .replace(/\\[\\|]/g, '__')
    .split('|')
    .map(({ length }) => {
      start += length + 1;
      return line.slice(start - length - 1, start - 1);
    });
  return cells.slice(cells[0]?.trim() ? 0 : 1, cells.at(-1)?.trim() ? undefined : -1);
}

/** If there are too many cells, the pipes in code are text, as in `ls | wc`. The last cell takes what is still over. */
function cellsOf(line: string, columns: number): string[] {
  const all = cellsAt(line, line);
  return all.length > columns ? cellsAt(line, maskOf(line).masked) : all;
}

function alignmentsOf(rule: string): Table['align'] | undefined {
  if (!/^[\s|:-]+$/.test(rule) || !rule.includes('|')) return undefined;
  const cells = cellsAt(rule, rule).map((cell) => RULE_CELL.exec(cell.trim()));
  if (cells.length === 0 || cells.includes(null)) return undefined;
  return cells.map((cell) => (cell?.[2] ? (cell[1] ? 'center' : 'right') : cell?.[1] ? 'left' : undefined));
}

export function startsTable(lines: string[], at: number): boolean {
  const columns = alignmentsOf(lines[at + 1] ?? '')?.length;
  return columns !== undefined && cellsOf(lines[at] ?? '', columns).length === columns;
}

/** GFM has a pipe escaped even in code. */
function withPipes(token: Inline): Inline {
  if (token.type === 'codespan') return { ...token, text: token.text.replaceAll('\\|', '|') };
  return 'tokens' in token ? { ...token, tokens: token.tokens.map(withPipes) } : token;
}

function rowOf(line: string, columns: number): Inline[][] {
  const cells = cellsOf(line, columns);
  return Array.from({ length: columns }, (_, column) => {
    const cell = column < columns - 1 ? (cells[column] ?? '') : cells.slice(column).join('|');
    return parseInline(cell.trim()).map(withPipes);
  });
}

/** The table that starts at a line, and the index of the first line after it. */
export function readTable(
  lines: string[],
  at: number,
  startsBlock: (lines: string[], at: number) => boolean,
): [content: BlockContent, end: number] | undefined {
  const align = startsTable(lines, at) && alignmentsOf(lines[at + 1] ?? '');
  if (!align) return undefined;
  let end = at + 2;
  while (lines[end]?.includes('|') && !startsBlock(lines, end)) end++;
  const [header = '', , ...rows] = lines.slice(at, end);
  const source = lines.slice(at, end).join('\n');
  const frame = header.length + (lines[at + 1] ?? '').length;
  if (frame * rows.length > MAX_GROWTH * source.length) return [{ type: 'paragraph', tokens: [literal(source)] }, end];
  const cells = (line: string): Inline[][] => rowOf(line, align.length);
  return [{ type: 'table', align, header: cells(header), rows: rows.map(cells) }, end];
}
