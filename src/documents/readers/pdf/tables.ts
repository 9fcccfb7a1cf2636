// A PDF has no tables, only text at places. This finds the columns, so that an empty cell stays empty and no value
// moves under another heading.

export interface Column {
  left: number;
  right: number;
}

/** The cells of one line, from left to right. */
export type Row = (Column & { text: string; y: number; size: number })[];

/** Rows that are further apart than this many times their font size belong to different tables. */
const MAX_ROW_GAP = 4;
/** With fewer, it may be only a running head or a list. */
const MIN_CARRIED_COLUMNS = 3;

const overlap = (a: Column, b: Column): number => Math.min(a.right, b.right) - Math.max(a.left, b.left);
const under = (cell: Column, columns: Column[]): Column[] => columns.filter((column) => overlap(cell, column) > 0);

function continues(table: Row[], row: Row): boolean {
  const [[above] = [], [cell, other]] = [table.at(-1), row];
  if (!above || !cell || cell.y - above.y > MAX_ROW_GAP * Math.max(cell.size, above.size)) return false;
  // A line with one cell is a wrapped cell or a row with one value, unless it runs across columns.
  return !!other || under(cell, table.findLast(({ length }) => length > 1) ?? []).length <= 1;
}

/** The fullest rows set the columns. A cell that spans several widens none. */
function columnsOf(table: Row[]): Column[] {
  const columns: Column[] = [];
  for (const cell of table.toSorted((a, b) => b.length - a.length).flat()) {
    const [column, second] = under(cell, columns);
    if (!column) columns.push({ left: cell.left, right: cell.right });
    else if (!second)
      [column.left, column.right] = [Math.min(column.left, cell.left), Math.max(column.right, cell.right)];
  }
  return columns.sort((a, b) => a.left - b.left);
}

/** A heading at the left of its column does not reach over figures at the right. The two are one column. */
function withHeadingsJoined(columns: Column[], [headings = [], ...body]: Row[]): Column[] {
  const isUsed = (column: Column, rows: Row[]): boolean => rows.some((row) => under(column, row).length > 0);
  const joined: Column[] = [];
  for (const column of columns) {
    const before = joined.at(-1);
    const isBare = before && isUsed(before, [headings]) && !isUsed(before, body);
    if (isBare && !isUsed(column, [headings]) && isUsed(column, body)) before.right = column.right;
    else joined.push(column);
  }
  return joined;
}

function fits(table: Row[], columns: Column[]): boolean {
  return table.every((row) => {
    const homes = row.map((cell) => under(cell, columns));
    return homes.every(({ length }) => length === 1) && new Set(homes.flat()).size === row.length;
  });
}

function lineOf(row: Row, columns: Column[]): string {
  const cells: string[] = [];
  for (const cell of row) {
    const at = Math.max(
      0,
      columns.findIndex((column) => overlap(cell, column) > 0),
    );
    cells[at] = cells[at] ? `${cells[at]} ${cell.text}` : cell.text;
  }
  return cells.join('\t');
}

/** `earlier` are the columns of the table before. Returns those of the last table so far. */
export function tabulate(rows: Row[], earlier: Column[]): { lines: string[]; columns: Column[] } {
  const groups: Row[][] = [];
  for (const row of rows) {
    const last = groups.at(-1);
    if (last && (last[0]?.length ?? 0) > 1 && continues(last, row)) last.push(row);
    else groups.push([row]);
  }
  let carried = earlier;
  const lines = groups.flatMap((table) => {
    if (table[0]?.length === 1) return table.flat().map(({ text }) => text);
    const columns = fits(table, carried) ? carried : withHeadingsJoined(columnsOf(table), table);
    if (columns.length >= MIN_CARRIED_COLUMNS && table.length > 1) carried = columns;
    return table.map((row) => lineOf(row, columns));
  });
  return { lines, columns: carried };
}
