// Cuts a document's text into passages, each with its location in the document.

import type { DocumentFormat } from '../../documents/formats.ts';
import { clipped } from '../../i18n/format.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';

export type Format = DocumentFormat | 'Markdown' | 'text';

interface Section {
  page?: number;
  sheet?: string;
  heading?: string;
}

export interface PassageLocation extends Section {
  /** As `read_file` counts lines, so that the model can read on from there. */
  line: number;
}

export interface Passage {
  place: PassageLocation;
  text: string;
}

export const PASSAGE_LENGTH = 800;
const MAX_HEADING_LENGTH = 120;
const MAX_COLUMNS_LENGTH = 300;
/** What the PDF reader says of a page, and the page does not say itself. */
const PAGE_MARK = /^\[(Blank page|(A scan or a picture|Has pictures): part .*)\]$/;
const PAGED: Format[] = ['PDF', 'pptx', 'odp'];
const WORKBOOKS: Format[] = ['xlsx', 'xls', 'ods'];

/** A long line ends at a sentence if it can, or else at a space, and never inside a character. */
function cutAt(line: string): number {
  if (line.length <= PASSAGE_LENGTH) return line.length;
  const start = line.slice(0, PASSAGE_LENGTH).replace(/\p{Surrogate}$/u, '');
  const ends = [/^.*(?:[。！？；]|[.!?;]\s)/s, /^.*[\s，、]/s].map((pattern) => pattern.exec(start)?.[0].length ?? 0);
  return ends.find((end) => end > PASSAGE_LENGTH / 2) ?? start.length;
}

function* piecesOf(text: string): Generator<{ line: number; piece: string }> {
  let line = 1;
  for (const [run] of text.matchAll(/[^\n]+|\n+/g)) {
    if (run.startsWith('\n')) line += run.length;
    for (let rest = run.trimEnd(); rest; ) {
      const end = cutAt(rest);
      yield { line, piece: rest.slice(0, end) };
      rest = rest.slice(end);
    }
  }
}

/** Returns a function to call for each line in turn. It gives the section that the line begins, if any. */
function sectionReader(format: Format): (line: string) => Section | undefined {
  let fenced = false;
  return (line) => {
    const [, page] = (PAGED.includes(format) && /^\[(?:Page|Slide) (\d+) of \d+(?:, hidden)?\]$/.exec(line)) || [];
    if (page) return { page: Number(page) };
    const [, sheet] = (WORKBOOKS.includes(format) && /^\[Sheet (.+)\]$/.exec(line)) || [];
    if (sheet) return { sheet };
    if (format !== 'Markdown') return undefined;
    if (/^\s*(```|~~~)/.test(line)) fenced = !fenced;
    const [, heading] = (!fenced && /^#{1,6}\s+(.+)/.exec(line)) || [];
    return heading ? { heading: clipped(heading, MAX_HEADING_LENGTH) } : undefined;
  };
}

export function* passagesOf(text: string, format: Format): Generator<Passage> {
  const opens = sectionReader(format);
  let section: Section = {};
  let current: Passage | undefined;
  /** A sheet's first row, which begins each of its passages: figures mean nothing without their columns. */
  let columns = '';
  for (const { line, piece } of piecesOf(text)) {
    const opened = opens(piece);
    if (current && (opened || current.text.length + piece.length >= PASSAGE_LENGTH)) {
      yield current;
      current = undefined;
    }
    if (opened) [section, columns] = [opened, ''];
    if ((opened && !opened.heading) || PAGE_MARK.test(piece)) continue;
    if (current) current.text += `\n${piece}`;
    else current = { place: { ...section, line }, text: columns + piece };
    if (section.sheet && !/^\[[^\t]*\]$/.test(piece)) columns ||= `${clipped(piece, MAX_COLUMNS_LENGTH)}\n`;
  }
  if (current) yield current;
}

export function locationText({ page, sheet, heading, line }: PassageLocation): Text {
  if (page) return t(`page ${page}`, `第 ${page} 页`);
  if (sheet) return t(`sheet ${sheet}`, `工作表 ${sheet}`);
  return joined([heading !== undefined && verbatim(heading), t(`line ${line}`, `第 ${line} 行`)], ' · ');
}
