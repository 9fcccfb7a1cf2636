// A sheet in any format, and the text of a workbook: one line for each row, with tabs between its cells.
import type { Part, Reading } from '../../contract.ts';
import { type Style, scripted } from '../office/story.ts';

/** A longer run of empty rows or columns is replaced by the address of what follows it. */
const MAX_EMPTY_ROWS = 3;
const MAX_EMPTY_COLUMNS = 50;
const MAX_LISTED = 40;

export interface CellStyle {
  formatId: number;
  struck: boolean;
}

/** How a font shows a run of a cell's text. */
export type RunStyle = Pick<Style, 'struck' | 'script'>;

export const struckOut = (text: string): string =>
  !text || text.includes('[Struck out') ? text : `[Struck out: ${text}]`;

/** Without its raised digit, 10³ would read as 103. */
export function styledRun(text: string, style: RunStyle = {}): string {
  const shown = style.script && text.trim() ? scripted(text, style) : text;
  return style.struck ? struckOut(shown) : shown;
}

const oneLine = (text: string): string => text.replace(/[\t\r\n]+/g, ' ');

/** Rows and columns count from 0. */
function columnName(x: number): string {
  return (x >= 26 ? columnName(Math.floor(x / 26) - 1) : '') + String.fromCharCode(65 + (x % 26));
}

export const cellName = (y: number, x: number): string => `${columnName(x)}${y + 1}`;

/** The row and column of `B3`, or of the first cell of `B3:D9`. */
export function cellAt(address: string): [y: number, x: number] {
  const [, letters = 'A', digits = '1'] = /^\$?([A-Z]{1,3})\$?(\d+)/.exec(address) ?? [];
  let x = 0;
  for (const letter of letters) x = x * 26 + letter.charCodeAt(0) - 64;
  return [Number(digits) - 1, x - 1];
}

function listed(items: string[]): string {
  const more = items.length > MAX_LISTED ? `, and ${items.length - MAX_LISTED} more` : '';
  return items.slice(0, MAX_LISTED).join(', ') + more;
}

export class Sheet {
  hidden = false;
  readonly hiddenRows = new Set<number>();
  readonly hiddenColumns: [first: number, last: number][] = [];
  readonly merged: string[] = [];
  /** What lies over the cells, such as `Chart: Sales`. */
  readonly objects: string[] = [];
  /** Only the row in use is kept as cells. Millions of small strings would take several times the memory. */
  readonly #rows = new Map<number, string>();
  #y = -1;
  #cells: string[] = [];
  #width = 0;

  constructor(readonly name: string) {}

  set(y: number, x: number, text: string): void {
    if (text) this.#row(y, x)[x] = oneLine(text);
  }

  /** Adds a remark in brackets after the cell's value. */
  mark(y: number, x: number, remark: string): void {
    const cells = this.#row(y, x);
    cells[x] = `${cells[x] ?? ''} [${oneLine(remark).trim()}]`.trimStart();
  }

  note(y: number, x: number, text: string, author = ''): void {
    // Excel starts a note with its author's name.
    this.mark(y, x, `Note: ${author && !text.startsWith(author) ? `${author}: ` : ''}${text}`);
  }

  link(y: number, x: number, target: string): void {
    if (this.#row(y, x)[x] !== target.replace(/^mailto:/, '')) this.mark(y, x, `Link: ${target}`);
  }

  #row(y: number, x: number): string[] {
    this.#width = Math.max(this.#width, x + 1);
    if (y === this.#y) return this.#cells;
    if (this.#y >= 0) this.#rows.set(this.#y, this.#cells.join('\t'));
    [this.#y, this.#cells] = [y, this.#rows.get(y)?.split('\t') ?? []];
    return this.#cells;
  }

  /** Adds the sheet to `lines`, and returns its size in words. */
  writeTo(lines: string[]): string {
    this.#row(-1, -1);
    const columns = this.hiddenColumns
      .filter(([first]) => first < this.#width)
      .map(([first, last]) => [...new Set([first, Math.min(last, this.#width - 1)])].map(columnName).join('-'));
    lines.push(`[Sheet ${oneLine(this.name)}]`);
    if (this.hidden) lines.push('[Hidden sheet]');
    if (columns.length > 0) lines.push(`[Hidden columns: ${listed(columns)}]`);
    if (this.merged.length > 0) lines.push(`[Merged cells: ${listed(this.merged)}]`);
    for (const object of this.objects) lines.push(`[${oneLine(object)}]`);
    let next = 0;
    for (const [y, row] of [...this.#rows].sort(([a], [b]) => a - b)) {
      if (y - next > MAX_EMPTY_ROWS) lines.push(`[Empty until row ${y + 1}]`);
      else lines.push(...Array<string>(y - next).fill(''));
      lines.push((this.hiddenRows.has(y) ? '[Hidden row] ' : '') + this.#withoutLongGaps(row));
      next = y + 1;
    }
    return next > 0 ? `${next} × ${this.#width}` : 'no cells';
  }

  #withoutLongGaps(row: string): string {
    if (this.#width <= MAX_EMPTY_COLUMNS) return row;
    return row.replace(/\t+/g, (gap, at: number) => {
      if (gap.length <= MAX_EMPTY_COLUMNS) return gap;
      return `\t[Column ${columnName(row.slice(0, at + gap.length).split('\t').length - 1)}] `;
    });
  }
}

/** `files` are the pictures inside. */
export function workbookReading(sheets: Sheet[], notes: string[] = [], files: Iterable<string> = []): Reading {
  const lines: string[] = [];
  const parts: Part[] = [];
  const sizes = sheets.map((sheet) => {
    const first = lines.length + 1;
    const size = sheet.writeTo(lines);
    parts.push({ name: sheet.name, lines: [first, lines.length] });
    return `"${sheet.name}" ${size}${sheet.hidden ? ' (hidden)' : ''}`;
  });
  return {
    text: `${lines.join('\n')}\n`,
    parts: [...parts, ...[...files].map((name) => ({ name }))],
    notes: [`Sheets, in rows × columns: ${sizes.join(', ')}.`, ...notes],
  };
}
