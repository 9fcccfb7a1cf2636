// Builds the text of a run of paragraphs and tables, such as a body, a footnote or a slide. Every reader of Word files
// and slides writes through it, so that they all mark things in the same way.

export interface Style {
  /** The author of a tracked change, or '' if there is none. */
  inserted?: string;
  deleted?: string;
  hidden?: boolean;
  link?: string;
  struck?: boolean;
  script?: 'super' | 'sub';
  /** It is not marked, but a symbol font changes what the characters mean. */
  font?: string;
}

export interface Paragraph {
  /** How many tables it is inside. */
  depth?: number;
  /** From 1. */
  heading?: number;
  /** Its number or bullet. */
  label?: string;
  /** Its level in a list, from 0. */
  level?: number;
}

interface Span {
  text: string;
  style: Style;
}

interface Row {
  cells: string[];
  /** Where each cell begins, in twips, for formats in which a merged cell is only a wider one. */
  lefts?: number[];
}

/** What is being collected at one depth of tables. */
interface Level {
  lines: string[];
  cells: string[];
  rows: Row[];
}

const MAX_QUOTE_LENGTH = 120;
/** Cell edges that are closer than this many twips belong to one column. */
const EDGE_TOLERANCE = 100;
const SCRIPT_DIGITS = { super: '⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻', sub: '₀₁₂₃₄₅₆₇₈₉₊₋' };

export function oneLine(text: string): string {
  return text.trim().replace(/\s*\n\s*/g, '<br>');
}

/** `[Picture: a receipt]`, or `[Picture]` if there is nothing to add. */
export function sign(kind: string, detail = ''): string {
  return detail.trim() ? `[${kind}: ${oneLine(detail)}]` : `[${kind}]`;
}

function by(kind: string, author: string | undefined): string {
  return author ? `${kind} by ${author}` : kind;
}

export function scripted(text: string, { script = 'super' }: Style): string {
  if (/^[\d+-]+$/.test(text))
    return text.replace(/./g, (digit) => SCRIPT_DIGITS[script].charAt('0123456789+-'.indexOf(digit)));
  return `${script === 'super' ? '^' : '_'}{${text}}`;
}

/** From the outside in. */
const MARKS: [keyof Style, (text: string, style: Style) => string][] = [
  ['deleted', (text, { deleted }) => `[${by('Deleted', deleted)}: ${text}]`],
  ['inserted', (text, { inserted }) => `[${by('Inserted', inserted)}: ${text}]`],
  ['hidden', (text) => `[Hidden: ${text}]`],
  ['link', (text, { link }) => (text === link ? text : `[${text}](${link})`)],
  ['struck', (text) => `~~${text}~~`],
  ['script', scripted],
];

/** Writers split text into runs at will, so neighbours with the same mark get it once. */
function marked(spans: Span[], layer = 0): string {
  const [key, mark] = MARKS[layer] ?? [];
  if (!key || !mark) return spans.map(({ text }) => text).join('');
  const groups: { value: unknown; style: Style; spans: Span[] }[] = [];
  for (const span of spans) {
    const value = span.style[key] ?? false;
    if (groups.at(-1)?.value !== value) groups.push({ value, style: span.style, spans: [] });
    groups.at(-1)?.spans.push(span);
  }
  return groups
    .map(({ value, style, spans }) => {
      const text = marked(spans, layer + 1);
      return value !== false && text.trim() ? mark(text, style) : text;
    })
    .join('');
}

/** A merged cell leaves its other places empty, so that the rest stay in their columns. */
function inColumns(rows: Row[]): string[][] {
  const edges = [...new Set(rows.flatMap(({ lefts = [] }) => lefts))].sort((a, b) => a - b);
  const columns = edges.filter((edge, at) => edge - (edges[at - 1] ?? -Infinity) > EDGE_TOLERANCE);
  return rows.map(({ cells, lefts }) => {
    if (!lefts) return cells;
    const placed: string[] = [];
    for (const [at, cell] of cells.entries()) {
      const column = columns.findLastIndex((edge) => edge <= (lefts[at] ?? -Infinity));
      placed[Math.max(column, placed.length)] = cell;
    }
    return Array.from({ length: Math.max(columns.length, placed.length) }, (_, at) => placed[at] ?? '');
  });
}

export class Story {
  #spans: Span[] = [];
  readonly #levels: Level[] = [];
  readonly #asides: string[] = [];
  readonly #openQuotes = new Set<string>();
  readonly #quotes = new Map<string, string>();

  add(text: string, style: Style = {}): void {
    if (text) this.#spans.push({ text, style });
    this.#extendQuotes(text);
  }

  #extendQuotes(text: string): void {
    for (const id of this.#openQuotes) {
      const quote = (this.#quotes.get(id) ?? '') + text;
      this.#quotes.set(
        id,
        quote.length > MAX_QUOTE_LENGTH ? `${quote.slice(0, MAX_QUOTE_LENGTH).toWellFormed()}…` : quote,
      );
      if (quote.length > MAX_QUOTE_LENGTH) this.#openQuotes.delete(id);
    }
  }

  /** Adds something that is not text, such as the sign of a picture. It is never raised or lowered. */
  addSign(text: string, style: Style = {}): void {
    if (text) this.#spans.push({ text, style: { ...style, script: undefined } });
  }

  /** Lines that follow the present paragraph or table, so that they do not split a sentence. */
  aside(text: string, style: Style = {}): void {
    if (text) this.#asides.push(marked([{ text, style: { ...style, script: undefined } }]));
  }

  note(kind: 'Footnote' | 'Endnote', label: string, text: string, style: Style): void {
    this.addSign(`[^${label}]`, style);
    this.aside(sign(`${kind} ${label}`, text), style);
  }

  /** Begins and ends the text that the comment `id` is about. */
  quote(id: string, isOpen: boolean): void {
    if (isOpen) this.#openQuotes.add(id);
    else this.#openQuotes.delete(id);
  }

  comment(id: string, author: string | undefined, text: string, isResolved = false): void {
    this.quote(id, false);
    const quote = this.#quotes.get(id)?.replace(/\s+/g, ' ').trim();
    this.aside(sign(by(isResolved ? 'Resolved comment' : 'Comment', author) + (quote ? ` on "${quote}"` : ''), text));
  }

  endParagraph({ depth = 0, heading, label, level = 0 }: Paragraph = {}): void {
    const text = marked(this.#spans).trimEnd();
    this.#spans = [];
    this.#extendQuotes(' ');
    const start = heading && text ? `${'#'.repeat(heading)} ` : label ? '  '.repeat(level) : '';
    this.#endTablesIn(depth);
    this.#level(depth).lines.push(
      `${start}${label ? `${label} ` : ''}${text}`.trimEnd(),
      ...(depth ? [] : this.#asides.splice(0)),
    );
  }

  endCell(depth: number): void {
    this.#endTablesIn(depth);
    const { lines, cells } = this.#level(depth);
    cells.push(oneLine(lines.splice(0).join('\n')).replaceAll('\t', ' '));
  }

  endRow(depth: number, lefts?: number[]): void {
    const { cells, rows } = this.#level(depth);
    rows.push({ cells: cells.splice(0), lefts });
  }

  /** Ends what is still open. */
  text(): string {
    if (this.#spans.length > 0) this.endParagraph();
    this.#endTablesIn(0);
    return [...this.#level(0).lines, ...this.#asides]
      .join('\n')
      .replace(/\n{3,}/g, '\n\n')
      .replace(/^\n+|\n+$/g, '');
  }

  #level(depth: number): Level {
    this.#levels[depth] ??= { lines: [], cells: [], rows: [] };
    return this.#levels[depth];
  }

  #endTablesIn(depth: number): void {
    for (let inner = this.#levels.length - 1; inner > depth; inner--) {
      const { lines, cells, rows } = this.#level(inner);
      // A writer may leave out the end of a cell or a row.
      if (lines.length > 0) this.endCell(inner);
      if (cells.length > 0) this.endRow(inner);
      for (const row of inColumns(rows)) this.#level(inner - 1).lines.push(row.join(inner === 1 ? '\t' : ' | '));
      this.#levels.length = inner;
    }
  }
}

/** A body between its headers and footers, each of them once. */
export function withMargins(body: string, margins: { kind: string; text: string }[]): string {
  const distinct = new Map<string, string>();
  for (const { kind, text } of margins) {
    const key = `${/header/i.test(kind)} ${text}`;
    if (text.trim() && !distinct.has(key)) distinct.set(key, sign(kind, text));
  }
  const lines = (isHeader: boolean): string[] =>
    [...distinct].flatMap(([key, line]) => (key.startsWith(String(isHeader)) ? line : []));
  return [...lines(true), body, ...lines(false)].map((line) => line && `${line}\n`).join('');
}
