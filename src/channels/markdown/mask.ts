// The first pass over a paragraph. It hides code and escaped characters, so that the second pass sees only real markup.
import { SURE_ESCAPE, usesEscapes } from '../../i18n/escapes.ts';

/** Stands for the backslash of an escape, which is not shown. */
export const DROPPED = '\ue000';
/** Stands for a character that is only text. */
const INERT = '\ue001';

const SURE = new RegExp(`${SURE_ESCAPE}\\[^\\n]`, 'g');

export interface Mask {
  /** As long as the source, so that positions are the same in both. A code span is all backticks. */
  masked: string;
  /** Each code span, by the position where it starts. */
  spans: Map<number, { end: number; text: string }>;
}

export function maskOf(source: string): Mask {
  const sure = source.replaceAll(DROPPED, INERT).replace(SURE, DROPPED + DROPPED + INERT);
  const spans: Mask['spans'] = source.includes('`') ? codeSpans(source) : new Map();
  let prose = '';
  for (const [start, { end }] of spans) prose += sure.slice(prose.length, start) + '`'.repeat(end - start);
  prose += sure.slice(prose.length);
  return { masked: prose.includes('\\') ? prose.split('\n').map(maskedLine).join('\n') : prose, spans };
}

/** In a path the backslash stays. A star after it may still end emphasis, as in `**C:\work\**`. */
function maskedLine(line: string): string {
  if (!line.includes('\\')) return line;
  return usesEscapes(line) ? line.replace(/\\./g, DROPPED + INERT) : line.replace(/\\[[\]<_~]/g, `\\${INERT}`);
}

function codeSpans(source: string): Mask['spans'] {
  // The rows of backticks of each length, last first, so that no search for the end of a span reads text twice.
  const rows = new Map<number, number[]>();
  for (const { 0: row, index } of [...source.matchAll(/`+/g)].reverse()) {
    if (!rows.get(row.length)?.push(index)) rows.set(row.length, [index]);
  }
  const spans: Mask['spans'] = new Map();
  const opening = /\\[\\`]|`+/g;
  for (let found = opening.exec(source); found; found = opening.exec(source)) {
    const { 0: ticks, index } = found;
    const later = ticks.startsWith('`') ? (rows.get(ticks.length) ?? []) : [];
    let close = later.pop();
    while (close !== undefined && close <= index) close = later.pop();
    if (close === undefined) continue;
    const text = source.slice(opening.lastIndex, close).replaceAll('\n', ' ');
    const isPadded = text.startsWith(' ') && text.endsWith(' ') && text.trim() !== '';
    opening.lastIndex = close + ticks.length;
    spans.set(index, { end: opening.lastIndex, text: isPadded ? text.slice(1, -1) : text });
  }
  return spans;
}
