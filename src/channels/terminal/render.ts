import { revealed } from '../../i18n/markdown.ts';
import { parseMarkdown } from '../markdown/parse.ts';
import { blocksAsText, inlineAsText, type TextStyle } from '../markdown/plain.ts';
import { tableAsGrid } from '../markdown/table.ts';
import { displayWidth, graphemes } from '../markdown/width.ts';

/** The ANSI codes that turn each style on and off. */
const STYLES = {
  strong: [1, 22],
  heading: [1, 22],
  faint: [2, 22],
  em: [3, 23],
  link: [4, 24],
  del: [9, 29],
  code: [36, 39],
  codespan: [36, 39],
} as const;

export function styled(style: keyof typeof STYLES, text: string): string {
  const [on, off] = STYLES[style];
  return `\x1b[${on}m${text}\x1b[${off}m`;
}

/** Escapes control characters, which could redraw a card or write to the clipboard. */
export function escapeControls(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, revealed);
}

export function rendered(markdown: string, columns: number, colour: boolean): string {
  const bare: TextStyle = { literal: escapeControls, mark: (_, text) => text };
  return blocksAsText(parseMarkdown(markdown), {
    literal: (text, kind) => (colour && kind !== 'text' ? styled(kind, escapeControls(text)) : escapeControls(text)),
    mark: colour ? styled : bare.mark,
    table: (table) => tableAsGrid(table, (cell) => inlineAsText(cell, bare), columns),
  });
}

/** The rows that unpainted text takes, none wider than `columns`. */
export function wrapped(text: string, columns: number): string[] {
  return text.split('\n').flatMap((line) => {
    const rows: string[] = [];
    let row = '';
    let used = 0;
    for (const character of graphemes(line.replaceAll('\t', '    '))) {
      const width = displayWidth(character);
      if (used + width > columns) {
        rows.push(row);
        row = '';
        used = 0;
      }
      row += character;
      used += width;
    }
    return [...rows, row];
  });
}
