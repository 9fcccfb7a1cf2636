// Finds a table's cells from its grid lines. Two cells with no line between them are one merged cell.
import { type Box, heightOf, widthOf } from '../contract.ts';
import { clusters, type Grey, greyOf, imageOf, type Spot, spotsOf } from './pixels.ts';

/** How much darker a grid line is than the paper beside it, and how many pixels away that paper is sampled. */
const MIN_CONTRAST = 22;
const CONTRAST_DISTANCE = 4;
const MIN_CELL_SIZE = 12;
const MIN_LINE_LENGTH = 30;
const MAX_CELLS = 2000;

export interface Cell {
  row: number;
  rows: number;
  columns: number;
  /** The area inside its grid lines. */
  box: Box;
}

/** The first and last pixel across a grid line. */
type Band = [from: number, to: number];

/** Local contrast finds faint lines, works under a shadow, and turns a filled header into its outline. */
function frames({ data, width }: Grey): Spot[] {
  const ink = data.map((value, at) => {
    const sideways = Math.max(data[at - CONTRAST_DISTANCE] ?? 0, data[at + CONTRAST_DISTANCE] ?? 0);
    const paper = Math.max(
      sideways,
      data[at - CONTRAST_DISTANCE * width] ?? 0,
      data[at + CONTRAST_DISTANCE * width] ?? 0,
    );
    return Number(paper - value > MIN_CONTRAST);
  });
  return spotsOf(ink, width).filter(({ box }) => widthOf(box) > 3 * MIN_LINE_LENGTH && heightOf(box) > MIN_LINE_LENGTH);
}

/** Rotates a photo by up to 5°, to the angle at which the largest frame's ink falls on the fewest rows. */
export async function deskew(grey: Grey): Promise<Grey> {
  const [frame] = frames(grey).sort((a, b) => b.points.length - a.points.length);
  if (!frame) return grey;
  let best = { degrees: 0, sharpness: 0 };
  for (let tenths = -50; tenths <= 50; tenths++) {
    const slope = Math.tan((tenths * Math.PI) / 1800);
    const rows = new Map<number, number>();
    for (const point of frame.points) {
      const row = Math.round(Math.floor(point / grey.width) - (point % grey.width) * slope);
      rows.set(row, (rows.get(row) ?? 0) + 1);
    }
    const sharpness = [...rows.values()].reduce((sum, count) => sum + count ** 2, 0);
    if (sharpness > best.sharpness) best = { degrees: tenths / 10, sharpness };
  }
  return Math.abs(best.degrees) < 0.15 ? grey : greyOf(imageOf(grey).rotate(-best.degrees, { background: 'white' }));
}

type Inked = (across: number, along: number) => boolean;

/** The grid lines in one direction. The frame's own edges count, as many tables are open at the sides. */
function bands(inked: Inked, [first, end]: Band, [from, to]: Band): Band[] {
  const found: Band[] = [];
  for (let across = first; across < end; across++) {
    let run = 0;
    for (let along = from; along < to && run < MIN_LINE_LENGTH; along++) run = inked(across, along) ? run + 1 : 0;
    if (run < MIN_LINE_LENGTH && across > first && across < end - 1) continue;
    const last = found.at(-1);
    if (last && across - last[1] < MIN_CELL_SIZE) last[1] = across;
    else found.push([across, across]);
  }
  return found;
}

function isDrawn(inked: Inked, line: Band, from: number, to: number): boolean {
  let drawn = 0;
  for (let along = from; along < to; along++) {
    let across = line[0];
    while (across <= line[1] && !inked(across, along)) across++;
    if (across <= line[1]) drawn++;
  }
  return drawn > (to - from) * 0.7;
}

const between = (lines: Band[]): [Band, Band][] => lines.slice(1).map((line, at) => [lines[at] ?? line, line]);

function cellsOf({ box, points }: Spot, width: number): Cell[] {
  const ink = new Set(points);
  const horizontal: Inked = (y, x) => ink.has(y * width + x);
  const vertical: Inked = (x, y) => horizontal(y, x);
  const rows = between(bands(horizontal, [box[1], box[3]], [box[0], box[2]]));
  const columns = between(bands(vertical, [box[0], box[2]], [box[1], box[3]]));
  if (rows.length < 2 || columns.length < 2 || rows.length * columns.length > MAX_CELLS) return [];
  const squares = rows.flatMap(([top, bottom], row) =>
    columns.map(([left, right], column) => ({
      row,
      column,
      box: [left[1] + 2, top[1] + 2, right[0] - 1, bottom[0] - 1] satisfies Box,
      openRight: !isDrawn(vertical, right, top[1], bottom[0]),
      openBelow: !isDrawn(horizontal, bottom, left[1], right[0]),
    })),
  );
  const opensOn = (a: (typeof squares)[number], b: typeof a): boolean =>
    (a.openRight && b.row === a.row && b.column === a.column + 1) ||
    (a.openBelow && b.column === a.column && b.row === a.row + 1);
  return clusters(squares, opensOn).flatMap((merged) => {
    const [first] = merged;
    const last = merged.reduce((a, b) => (b.row + b.column > a.row + a.column ? b : a));
    if (!first) return [];
    const area: Box = [first.box[0], first.box[1], last.box[2], last.box[3]];
    return [{ row: first.row, rows: last.row - first.row + 1, columns: last.column - first.column + 1, box: area }];
  });
}

/** The cells of each table that has a grid, in reading order. */
export function gridTables(grey: Grey): Cell[][] {
  return frames(grey)
    .map((frame) => cellsOf(frame, grey.width))
    .filter((cells) => cells.length > 2);
}
