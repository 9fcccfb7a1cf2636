// Takes one page out of a text of any size, holding no more than that page and the piece being read.
import { MAX_RESULT_LENGTH } from '../contract.ts';

/** Leaves room for the notes after the text. */
export const MAX_PAGE_LENGTH = MAX_RESULT_LENGTH - 1000;

/** Lines and columns count from 1, and a column is a UTF-16 unit. */
export interface Position {
  line: number;
  column: number;
}

export interface Page {
  text: string;
  /** Where the next page starts. Absent at the end of the text. */
  next?: Position;
}

type Pieces = AsyncIterable<string> | Iterable<string>;

/** The text from `start` on, until it is longer than a page or ends. Nothing if it has no such line. */
async function textFrom(pieces: Pieces, start: Position): Promise<string> {
  let linesToSkip = start.line - 1;
  let columnsToSkip = start.column - 1;
  let text = '';
  for await (const piece of pieces) {
    let at = 0;
    while (linesToSkip > 0 && at < piece.length) {
      const end = piece.indexOf('\n', at);
      if (end !== -1) linesToSkip--;
      at = end === -1 ? piece.length : end + 1;
    }
    if (columnsToSkip > 0) {
      const end = piece.indexOf('\n', at);
      const skipped = Math.min(columnsToSkip, (end === -1 ? piece.length : end) - at);
      columnsToSkip = end === -1 ? columnsToSkip - skipped : 0;
      at += skipped;
    }
    text += piece.slice(at, at + MAX_PAGE_LENGTH + 2);
    if (text.length > MAX_PAGE_LENGTH + 1) break;
  }
  return text;
}

/** Up to `limit` whole lines, in `room` characters. Only a line that fills the page by itself is cut. */
export async function pageOf(pieces: Pieces, start: Position, limit: number, room = MAX_PAGE_LENGTH): Promise<Page> {
  const text = limit > 0 ? await textFrom(pieces, start) : '';
  let end = 0;
  let lines = 0;
  while (lines < limit && end < text.length) {
    const lineEnd = text.indexOf('\n', end) + 1 || text.length;
    if (lineEnd > room) break;
    end = lineEnd;
    lines++;
  }
  if (end === 0 && text) {
    const part = text.slice(0, room).replace(/[\p{Surrogate}\r]$/u, '');
    return { text: part.toWellFormed(), next: { line: start.line, column: start.column + part.length } };
  }
  const page = text.slice(0, end).replaceAll('\r\n', '\n').toWellFormed();
  return end < text.length ? { text: page, next: { line: start.line + lines, column: 1 } } : { text: page };
}
