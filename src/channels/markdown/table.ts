// A table as text, in three layouts. Each takes a function that renders a cell's content.
import type { Inline, Table } from './tokens.ts';
import { displayWidth } from './width.ts';

/** The columns of code that a phone shows without wrapping. */
export const PHONE_WIDTH = 34;

type RenderCell = (tokens: Inline[]) => string;

function cellsOf(table: Table, render: RenderCell): string[][] {
  return [table.header, ...table.rows].map((row) => row.map((cell) => render(cell)));
}

/** Aligned columns for a fixed-width font, unless they need more than `maxWidth`. `render` must add no markup. */
export function tableAsGrid(table: Table, render: RenderCell, maxWidth: number): string | undefined {
  const rows = cellsOf(table, render);
  const widths = table.header.map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, displayWidth(row[column] ?? '')), 1),
  );
  const rule = widths.map((width) => '-'.repeat(width)).join('  ');
  if (rule.length > maxWidth) return undefined;
  const padded = (cell: string, column: number): string => {
    const padding = ' '.repeat((widths[column] ?? 0) - displayWidth(cell));
    return table.align[column] === 'right' ? padding + cell : cell + padding;
  };
  return rows
    .map((row) => row.map(padded).join('  ').trimEnd())
    .toSpliced(1, 0, rule)
    .join('\n');
}

/** For a platform that draws Markdown's own tables. */
export function tableWithPipes(table: Table, render: RenderCell): string {
  return cellsOf(table, render)
    .map((row) => `| ${row.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .toSpliced(1, 0, `|${' --- |'.repeat(table.header.length)}`)
    .join('\n');
}

/** Suits any font and width: two columns as a list of pairs, and more as one labelled record a row. */
export function tableAsRecords(table: Table, render: RenderCell): string {
  const [header = [], ...rows] = cellsOf(table, render);
  const pair = (cells: (string | undefined)[]): string => cells.filter(Boolean).join(': ');
  if (header.length <= 2 || rows.length === 0) {
    return [header.filter(Boolean).join(' / '), ...rows.map((row) => `• ${pair(row)}`)].filter(Boolean).join('\n');
  }
  const record = (row: string[]): string =>
    row.map((cell, column) => (column ? '  ' : '• ') + pair([header[column], cell || '–'])).join('\n');
  return rows.map(record).join('\n\n');
}
