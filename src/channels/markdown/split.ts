// A long message is taken apart into atoms, each the largest piece that fits a part by itself: a block, else a line,
// a sentence, a word, a character. Each part then takes as many as it can, and stands as Markdown of its own.
import { SURE_ESCAPE } from '../../i18n/escapes.ts';
import { inTicks, literally } from '../../i18n/markdown.ts';
import { fenceLanguage } from './marks.ts';
import { parseMarkdown } from './parse.ts';
import { type Block, type Inline, type ListItem, literal, type Table } from './tokens.ts';
import { graphemes } from './width.ts';

type Fits = (markdown: string) => boolean;

/** Makes a block of neighbouring atoms again, by putting a fence around them, say, or a table's header above. */
type Frame = (content: string) => string;

interface Atom {
  text: string;
  frame: Frame;
}

/** Whether a cut may fall between `units[index - 1]` and `units[index]`. */
type Boundary = (units: string[], index: number) => boolean;

const LINE: Boundary = (units, index) => Boolean(units[index - 1]?.endsWith('\n')) && units[index] !== '\n';
const SENTENCE: Boundary = (units, index) =>
  /[.!?] $|[。！？；…][”’」）]?$/.test(`${units[index - 2]}${units[index - 1]}`) &&
  !/^[\s。！？…”’」）]/.test(units[index] ?? '');
const WORD: Boundary = (units, index) => /[ \t，、：]$/.test(units[index - 1] ?? '') && /\S/.test(units[index] ?? '');
const CHARACTER: Boundary = (units, index) => units[index] !== '\n';

/** What would open a block if a cut left it at the start of a line. */
const BLOCK_MARK = /^(?=>|(?:#{1,6}|[-+]|\d{1,9}[.)])\s|[-=:][-=: \t]*$)/;
/** At the start of a quoted line, this would make the `>` a comparison. */
const NUMBER = /^(?=\S?\d)(?![*_~`[\u2060])/;
/** A mark that was only text in the whole could find a partner in a part. The same goes for an address. */
const MARK = /[\\`*_~[\]|]|:(?=\/\/)|(?<=www)\./iy;

/**
 * Cuts Markdown into parts that each fit. Only whitespace at a cut is left out, and inside code only the line end
 * that the closing fence stands for. Blank Markdown has no parts.
 */
export function splitMarkdown(markdown: string, fits: Fits): string[] {
  if (!markdown.trim()) return [];
  if (fits(markdown)) return [markdown];
  const atoms = parseMarkdown(markdown).flatMap((token) => blockAtoms(token, fits, ''));
  const parts: string[] = [];
  for (let start = 0; start < atoms.length; ) {
    let count = mostThatFit(atoms.length - start, (count) => fits(assembled(atoms.slice(start, start + count))));
    if (count > 1 && start + count < atoms.length && atoms[start + count - 1]?.frame === asHeading) count--;
    parts.push(assembled(atoms.slice(start, start + count)));
    start += count;
  }
  return parts.filter((part) => part.trim());
}

/** At least one. Doubling first keeps every trial near the size of a part, however much is left. */
function mostThatFit(available: number, fit: (count: number) => boolean): number {
  let good = 1;
  let bad = available + 1;
  while (bad - good > 1) {
    const trial = bad > available ? Math.min(good * 2, available) : (good + bad) >> 1;
    if (fit(trial)) good = trial;
    else bad = trial;
  }
  return good;
}

function assembled(atoms: Atom[]): string {
  const blocks: string[] = [];
  let content = '';
  atoms.forEach(({ text, frame }, index) => {
    content += text;
    if (atoms[index + 1]?.frame === frame) return;
    blocks.push(frame(content));
    content = '';
  });
  return blocks.filter(Boolean).join('\n\n');
}

const asWritten: Frame = (content) => content.replace(/(?<!\n)\n+$/, '');
// Frames of their own: a heading is kept with what follows it, and a blank line ends a list.
const asItems: Frame = (content) => asWritten(content);
const asHeading: Frame = (content) => asWritten(content);

/** `quote` marks the paragraphs of a quotation that had to be taken apart. */
function blockAtoms(token: Block, fits: Fits, quote: string): Atom[] {
  if (token.type === 'space') return [];
  if (token.type === 'code') return codeAtoms(token.text, fenceLanguage(token.lang), fits);
  if (!(token.type === 'paragraph' && quote) && fits(token.raw)) {
    return [{ text: `${token.raw}\n\n`, frame: token.type === 'heading' ? asHeading : asWritten }];
  }
  if (token.type === 'list') return token.items.flatMap((item) => itemAtoms(item, token.loose, fits));
  if (token.type === 'table') return tableAtoms(token, fits);
  if (token.type === 'blockquote') return token.tokens.flatMap((child) => blockAtoms(child, fits, '> '));
  return proseAtoms('tokens' in token ? token.tokens : [literal(token.raw)], fits, quote);
}

/** The blocks of an item that is too long move to the margin, where indentation cannot change their meaning. */
function itemAtoms({ raw, bullet, tokens }: ListItem, loose: boolean, fits: Fits): Atom[] {
  if (fits(raw)) return [{ text: raw + (loose ? '\n\n' : '\n'), frame: asItems }];
  const [first] = tokens;
  const [words, rest] = first?.type === 'paragraph' ? [first.tokens, tokens.slice(1)] : [[], tokens];
  return [
    ...proseAtoms([literal(`${bullet} `), ...words], fits, ''),
    ...rest.flatMap((block) => blockAtoms(block, fits, '')),
  ];
}

function codeAtoms(code: string, language: string, fits: Fits): Atom[] {
  const frame: Frame = (content) => literally(content.replace(/\n$/, ''), language);
  const text = `${code}\n`;
  if (fits(frame(text))) return [{ text, frame }];
  return atomsOf(graphemes(text), [LINE, WORD, CHARACTER], frame, fits);
}

function tableAtoms(table: Table & Block, fits: Fits): Atom[] {
  const [header, rule, ...rows] = table.raw.split('\n');
  const frame: Frame = (content) => `${header?.trim()}\n${rule}\n${content.trimEnd()}`;
  const asRecord = (cells: Inline[][]): Atom[] => {
    const lines = table.header.flatMap((title, column) => [
      ...title,
      literal(': '),
      ...(cells[column] ?? []),
      literal('\n'),
    ]);
    return proseAtoms(lines, fits, '');
  };
  if (table.rows.length === 0) return asRecord([]);
  return table.rows.flatMap((cells, index) => {
    const text = `${rows[index]}\n`;
    return fits(frame(text)) ? [{ text, frame }] : asRecord(cells);
  });
}

/** A span is never cut. If it cannot fit, emphasis is let go, and code or an address becomes a code block. */
function proseAtoms(tokens: Inline[], fits: Fits, quote: string): Atom[] {
  const frame: Frame = (content) => {
    const lines = content.split('\n').map((line) => line.trim().replace(BLOCK_MARK, SURE_ESCAPE));
    return lines.flatMap((line) => (line ? quote + (quote ? line.replace(NUMBER, SURE_ESCAPE) : line) : [])).join('\n');
  };
  const runs: Atom[][] = [];
  let units: string[] = [];
  const endRun = (next: Atom[]): void => {
    runs.push(atomsOf(units, [LINE, SENTENCE, WORD, CHARACTER], frame, fits), next);
    units = [];
  };
  const add = (token: Inline): void => {
    if (token.type === 'text') for (const one of unitsOf(token.text)) units.push(one);
    else if (fits(frame(written(token)))) units.push(written(token).replaceAll('\n', ' '));
    else if (token.type === 'codespan') endRun(codeAtoms(token.text, '', fits));
    else {
      token.tokens.forEach(add);
      if (token.type === 'link') endRun(codeAtoms(token.text, '', fits));
    }
  };
  tokens.forEach(add);
  endRun([]);
  return runs.flat();
}

/** The characters of a text, each with its escape if it needs one. */
function unitsOf(text: string): string[] {
  let at = 0;
  return graphemes(text).map((one) => {
    MARK.lastIndex = at;
    at += one.length;
    return MARK.test(text) ? SURE_ESCAPE + one : one;
  });
}

/** A span as Markdown. Its source would not do: what a backslash means depends on the rest of the line. */
function written(token: Inline): string {
  if (token.type === 'text') return unitsOf(token.text).join('');
  if (token.type === 'codespan') return inTicks(token.text);
  const inside = token.tokens.map(written).join('');
  if (token.type !== 'link') return token.mark + inside + token.mark;
  const address = token.text.replace(/[\\`<>]/g, `${SURE_ESCAPE}$&`);
  if (inside) return `[${inside}](<${address}>)`;
  return /^https?:\/\/\S+$/i.test(address) ? `<${address}>` : written(literal(token.text));
}

/** Cuts at the first kind of boundary, and at the next only where a piece still does not fit. */
function atomsOf(units: string[], [boundary, ...finer]: Boundary[], frame: Frame, fits: Fits): Atom[] {
  if (!boundary) return units.map((text) => ({ text, frame }));
  const pieces: string[][] = [];
  units.forEach((unit, index) => {
    if (index === 0 || boundary(units, index)) pieces.push([]);
    pieces.at(-1)?.push(unit);
  });
  return pieces.flatMap((piece) => {
    const text = piece.join('');
    return piece.length === 1 || fits(frame(text)) ? [{ text, frame }] : atomsOf(piece, finer, frame, fits);
  });
}
