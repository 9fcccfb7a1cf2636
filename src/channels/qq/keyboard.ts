// Buttons within QQ's limits: five rows of five, and ten characters to a label. Pure.
import { clipped } from '../../i18n/format.ts';
import { code, plain } from '../../i18n/markdown.ts';
import type { Button } from '../contract.ts';
import { fitToGrid } from '../kit/buttons.ts';

const GRID = 5;
const MAX_LABEL_LENGTH = 10;
const STYLES = { success: 1, danger: 3 };
const CALLBACK = 1;
/** The gateway checks who pressed. */
const EVERYONE = { type: 2 };

function start(label: string): string {
  const words = label.slice(0, MAX_LABEL_LENGTH).replace(/\s+\S*$/, '');
  return words.length > MAX_LABEL_LENGTH / 2 && words.length < MAX_LABEL_LENGTH
    ? `${words}…`
    : clipped(label, MAX_LABEL_LENGTH);
}

function end(label: string): string {
  return `…${label.slice(1 - MAX_LABEL_LENGTH).replace(/^[\p{Surrogate}\s]+/u, '')}`;
}

/** Keeps the start of a long label, else its end, else numbers it: whichever first tells it from the others. */
function shortLabel(label: string, labels: string[]): string {
  if (label.length <= MAX_LABEL_LENGTH) return label;
  const cut = [start, end].find((way) => labels.every((other) => other === label || way(other) !== way(label)));
  return cut?.(label) ?? clipped(`${labels.indexOf(label) + 1}) ${label}`, MAX_LABEL_LENGTH);
}

export function fitsKeyboard(rows: Button[][]): boolean {
  return rows.flat().length <= GRID * GRID;
}

/** No `group_id`: with one, a press that decides nothing, such as Edit, would grey out the rest. */
export function keyboardOf(rows: Button[][], alter: (label: string) => string): object {
  const labels = rows.flat().map(({ label }) => label);
  const key = ({ label: whole, short, command, style }: Button, id: string): object => {
    const label = alter(shortLabel(short ?? whole, labels));
    return {
      id,
      render_data: { label, visited_label: label, style: style ? STYLES[style] : 0 },
      action: { type: CALLBACK, data: command, permission: EVERYONE, unsupport_tips: alter(command) },
    };
  };
  // As few to a row as will fit, since a narrow button shows less of its label.
  const folded = fitToGrid(rows, GRID, Math.ceil(labels.length / GRID));
  const keys = folded.map((row, y) => ({ buttons: row.map((button, x) => key(button, `b${y}${x}`)) }));
  return { content: { rows: keys } };
}

/** Each whole label with its typed form, since labels are cut and some versions of the app show no buttons. */
export function legendOf(rows: Button[][]): string {
  return rows
    .flat()
    .map(({ label, command }) => `${plain(label)} ${code(command)}`)
    .join('\n');
}
