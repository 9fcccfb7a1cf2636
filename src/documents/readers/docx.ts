import mammoth from 'mammoth';
import type { DocumentFile, Reading } from '../contract.ts';

interface Node {
  type: string;
  value?: string;
  children?: Node[];
  rowSpan?: number;
  colSpan?: number;
}

const BETWEEN: Record<string, string> = { document: '\n', table: '\n', tableRow: '\t', tableCell: ' ' };
const LEAVES: Record<string, string> = { tab: '\t', break: '\n' };

function textOf({ type, value, children }: Node): string {
  if (type === 'table' && children?.every((row) => row.type === 'tableRow'))
    return gridOf(children)
      .map((row) => row.join('\t'))
      .join('\n');
  return children?.map(textOf).join(BETWEEN[type] ?? '') ?? LEAVES[type] ?? value ?? '';
}

/** A merged cell leaves its other places empty, so that the rest stay in their columns. */
function gridOf(rows: Node[]): string[][] {
  const grid = rows.map((): string[] => []);
  for (const [y, line] of grid.entries()) {
    let x = 0;
    for (const cell of rows[y]?.children ?? []) {
      while (line[x] !== undefined) x++;
      for (const covered of grid.slice(y, y + (cell.rowSpan ?? 1)))
        for (let across = 0; across < (cell.colSpan ?? 1); across++) covered[x + across] = '';
      line[x] = textOf(cell);
    }
  }
  return grid;
}

export async function read({ data }: DocumentFile): Promise<Reading> {
  let text = '';
  // mammoth's own plain text puts every table cell on a line of its own, which loses the rows.
  const transformDocument = (document: Node): Node => {
    text = `${textOf(document)}\n`;
    return { ...document, children: [] };
  };
  await mammoth.convertToHtml({ buffer: data }, { transformDocument });
  return { text };
}
