import type { Button } from '../contract.ts';

/** Keeps the rows if they fit a grid of `side` by `side`. Otherwise lays the buttons out again, `width` to a row. */
export function fitToGrid(rows: Button[][], side: number, width: number): Button[][] {
  if (rows.length <= side && rows.every(({ length }) => length > 0 && length <= side)) return rows;
  const all = rows.flat();
  return Array.from({ length: Math.ceil(all.length / width) }, (_, row) => all.slice(row * width, (row + 1) * width));
}
