// Reads a picture's tables as HTML: cell by cell if there is a grid, and otherwise by how the text lines up.
import { type Box, boundingBox, containsCenter, heightOf, type Line } from '../contract.ts';
import { type Engine, joinWords, zoomFor } from './engine.ts';
import { deskew, gridTables } from './grid.ts';
import { clusters, cropped, type Grey, toDarkOnLight } from './pixels.ts';

const NO_GRID = '[No grid is drawn, so the columns come from how the text lines up, and merged cells are not known.]';

function td(lines: Line[], rows = 1, columns = 1): string {
  const text = joinWords(lines.map((line) => line.text))
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;');
  return `<td${rows > 1 ? ` rowspan="${rows}"` : ''}${columns > 1 ? ` colspan="${columns}"` : ''}>${text}</td>`;
}

const html = (rows: string[][]): string =>
  ['<table>', ...rows.map((cells) => `<tr>${cells.join('')}</tr>`), '</table>'].join('\n');

function tableWithoutGrid(lines: Line[]): string {
  const sameRow = ({ box: a }: Line, { box: b }: Line): boolean =>
    Math.abs(a[1] + a[3] - b[1] - b[3]) < Math.min(heightOf(a), heightOf(b));
  const rows = clusters(
    lines.toSorted((a, b) => a.box[1] - b.box[1]),
    sameRow,
  );
  // A title alone on its row would bridge the columns.
  const inColumns = rows
    .filter((row) => row.length > 1)
    .flat()
    .sort((a, b) => a.box[0] - b.box[0]);
  const columns = clusters(inColumns, (a, b) => a.box[0] < b.box[2] && b.box[0] < a.box[2]).map((column) =>
    boundingBox(column.map(({ box }) => box)),
  );
  if (columns.length < 2)
    return ['[No table was found. Any text follows.]', ...lines.map(({ text }) => text)].join('\n');
  const columnOf = ({ box }: Line): number =>
    Math.max(
      0,
      columns.findLastIndex(([left]) => left <= box[0]),
    );
  return `${NO_GRID}\n${html(rows.map((row) => columns.map((_, at) => td(row.filter((line) => columnOf(line) === at)))))}`;
}

async function readCell(engine: Engine, grey: Grey, area: Box): Promise<Line[]> {
  const cell = toDarkOnLight(cropped(grey, area));
  const paper = cell.data.reduce((sum, value) => sum + value, 0) / cell.data.length;
  // Skip an empty cell, because Tesseract would invent words in it.
  if (cell.data.filter((value) => value < paper - 50).length < 6) return [];
  const lines = await engine(cell, 'block', zoomFor(grey));
  return lines.length > 0 ? lines : engine(cell, 'line', zoomFor(grey));
}

/** `reader` is the engine, or the lines that a service has read. */
export async function tablesIn(original: Grey, reader: Engine | Line[]): Promise<string> {
  const isRead = Array.isArray(reader);
  const grey = isRead ? original : await deskew(original);
  const tables: string[] = [];
  for (const cells of gridTables(grey)) {
    const rows: string[][] = [];
    for (const { row, rows: down, columns, box } of cells) {
      const lines = isRead ? reader.filter((line) => containsCenter(box, line.box)) : await readCell(reader, grey, box);
      while (rows.length < row + down) rows.push([]);
      rows[row]?.push(td(lines, down, columns));
    }
    tables.push(html(rows));
  }
  return tables.join('\n') || tableWithoutGrid(isRead ? reader : await reader(grey, 'block', zoomFor(grey)));
}
