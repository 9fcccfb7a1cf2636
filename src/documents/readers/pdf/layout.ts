// Puts the pieces of text on a page into lines, in reading order. A table's cells are separated by tabs.
import { type Column, type Row, tabulate } from './tables.ts';

/** A piece of text. `y` is its baseline, and grows down the page. `size` is the height of its font. */
export interface Run {
  text: string;
  left: number;
  right: number;
  y: number;
  size: number;
}

/** Gaps, as parts of the font size. */
const WORD_GAP = 0.15;
const CELL_GAP = 0.8;
const MIN_PROSE_LINES = 4;
/** A line of prose is at least this many times as wide as its font is high. */
const MIN_PROSE_WIDTH = 11;

function rowOf(runs: Run[]): Row {
  const cells: Run[] = [];
  let previous: Run | undefined;
  for (const run of runs.sort((a, b) => a.left - b.left)) {
    // Some programs make text bold by printing it twice.
    if (run.text === previous?.text && run.left - previous.left < run.size * 0.1) continue;
    previous = run;
    const cell = cells.at(-1);
    const gap = cell ? (run.left - cell.right) / Math.min(run.size, cell.size) : 0;
    if (!cell || gap > CELL_GAP) cells.push({ ...run });
    else {
      cell.text += (gap > WORD_GAP ? ' ' : '') + run.text;
      cell.right = Math.max(cell.right, run.right);
    }
  }
  return cells;
}

function rowsOf(runs: Run[]): Row[] {
  const lines: { largest: Run; runs: Run[] }[] = [];
  for (const run of runs.toSorted((a, b) => a.y - b.y)) {
    const line = lines.at(-1);
    // Wide enough for a superscript, but a stamp in huge letters gathers no lines.
    if (line && run.y - line.largest.y <= 0.7 * Math.min(run.size, line.largest.size)) {
      line.runs.push(run);
      if (run.size > line.largest.size) line.largest = run;
    } else lines.push({ largest: run, runs: [run] });
  }
  return lines.map((line) => rowOf(line.runs));
}

/** Whether these hold some lines in a row that are long, unbroken and about equally wide, as those of a paragraph are. */
function hasProse(runs: Run[]): boolean {
  let [streak, last] = [0, 0];
  for (const [cell, other] of rowsOf(runs)) {
    const width = cell && !other && cell.right - cell.left > MIN_PROSE_WIDTH * cell.size ? cell.right - cell.left : 0;
    streak = width && Math.abs(width - last) < 0.2 * width ? streak + 1 : 1;
    last = width;
    if (streak >= MIN_PROSE_LINES) return true;
  }
  return false;
}

/**
 * Splits the page where a column of prose ends and the text goes on higher up. Within a block, places decide the order,
 * since a form or a table may be drawn in any order.
 */
function blocksOf(runs: Run[]): Run[][] {
  const flows: Run[][] = [];
  for (const [at, run] of runs.entries()) {
    const before = runs[at - 1];
    if (!before || before.y - run.y > (MIN_PROSE_LINES - 1) * run.size) flows.push([run]);
    else flows.at(-1)?.push(run);
  }
  const blocks: Run[][][] = [];
  let isAfterProse = false;
  for (const flow of flows) {
    const isProse = hasProse(flow);
    if (blocks.length === 0 || (isAfterProse && (isProse || standsBeside(flow, blocks.at(-1)?.at(-1) ?? []))))
      blocks.push([flow]);
    else blocks.at(-1)?.push(flow);
    isAfterProse = isProse;
  }
  return blocks.map((block) => block.flat());
}

/** Whether `flow` starts to the right of prose that has just ended, as a column does that is short or opens with a figure. */
function standsBeside([first]: Run[], other: Run[]): boolean {
  const end = rowsOf(other)
    .slice(-MIN_PROSE_LINES - 1)
    .flat();
  return !!first && hasProse(end) && end.every(({ right }) => right < first.left);
}

/** Lays out the pages of one document in turn. */
export class Layout {
  /** Those of the last table, which the next page may continue without its headings. */
  #columns: Column[] = [];

  linesOf(runs: Run[]): string[] {
    return blocksOf(runs).flatMap((block) => {
      const { lines, columns } = tabulate(rowsOf(block), this.#columns);
      this.#columns = columns;
      return lines;
    });
  }
}
