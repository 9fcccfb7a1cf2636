// The container of a Word 97-2003 file: its text, and the tables that describe ranges of it. Names in comments are those of
// Microsoft's specification, [MS-DOC].
import CFB from 'cfb';
import { Problem } from '../../../i18n/problem.ts';
import { t } from '../../../i18n/text.ts';
import { decode } from '../../../system/encoding.ts';
import { HAS_PASSWORD } from '../../limits.ts';

/** The place of each table in the header's list of them, FibRgFcLcb97. */
const TABLES = {
  styles: 1,
  footnoteMarks: 2,
  footnotes: 3,
  commentMarks: 4,
  comments: 5,
  margins: 11,
  characterPages: 12,
  paragraphPages: 13,
  fonts: 15,
  pieces: 33,
  commentAuthors: 36,
  commentTags: 37,
  shapes: 40,
  marginShapes: 41,
  commentStarts: 42,
  commentEnds: 43,
  endnoteMarks: 46,
  endnotes: 47,
  drawings: 50,
  changeAuthors: 51,
  textBoxes: 56,
  marginTextBoxes: 58,
  lists: 73,
  listUses: 74,
};
export type TableName = keyof typeof TABLES;

/** The text holds these one after another. The header gives their lengths in this order. */
const SECTIONS = [
  'body',
  'footnotes',
  'margins',
  'macros',
  'comments',
  'endnotes',
  'textBoxes',
  'marginTextBoxes',
] as const;
export type Section = (typeof SECTIONS)[number];

const HEADER = { flags: 0x0a, lengths: 0x4c, tables: 0x9a };
const WORD_97 = 0xc0;
const WESTERN = { charset: 'Windows-1252', bom: false };
const TOO_OLD = t(
  'is from Word 95 or earlier. Ask for it as docx or PDF.',
  '来自 Word 95 或更早的版本，请另存为 docx 或 PDF。',
);

export interface Range {
  start: number;
  end: number;
  data: Buffer;
}

/** A PLC: n + 1 positions, then `size` bytes about each of the n ranges between them. */
export function rangesIn(table: Buffer, size: number): Range[] {
  const count = Math.max(0, Math.floor((table.length - 4) / (4 + size)));
  return Array.from({ length: count }, (_, at) => {
    const offset = 4 * (count + 1) + size * at;
    return {
      start: table.readInt32LE(4 * at),
      end: table.readInt32LE(4 * at + 4),
      data: table.subarray(offset, offset + size),
    };
  });
}

/** An Xst: a length, then that many characters. */
export function stringAt(bytes: Buffer, offset: number): { text: string; end: number } {
  const end = offset + 2 + 2 * bytes.readUInt16LE(offset);
  return { text: bytes.toString('utf16le', offset + 2, end), end };
}

/** Strings from `offset` on, each followed by `extra` bytes. */
export function stringsIn(table: Buffer, offset: number, extra = 0): { text: string; data: Buffer }[] {
  const strings = [];
  for (let at = offset; at + 2 <= table.length; ) {
    const { text, end } = stringAt(table, at);
    at = end + extra;
    strings.push({ text, data: table.subarray(end, at) });
  }
  return strings;
}

/** The range that holds `position`, in a sorted list. */
export function rangeAt<Each extends { start: number; end: number }>(
  ranges: Each[],
  position: number,
): Each | undefined {
  for (let [low, high] = [0, ranges.length]; low < high; ) {
    const middle = (low + high) >> 1;
    const range = ranges[middle];
    if (!range || position < range.start) high = middle;
    else if (position >= range.end) low = middle + 1;
    else return range;
  }
  return undefined;
}

export class DocFile {
  readonly container: CFB.CFB$Container;
  readonly main: Buffer;
  readonly data: Buffer;
  readonly text: string;
  readonly #tables: Buffer;
  readonly #pieces: { start: number; end: number; offset: number; width: number }[];

  constructor(bytes: Buffer) {
    const container = CFB.read(bytes, { type: 'buffer' });
    this.container = container;
    const stream = (name: string): Buffer => Buffer.from(CFB.find(container, `/${name}`)?.content ?? []);
    // A docx or pptx with a password is stored in this container too.
    if (CFB.find(container, 'EncryptedPackage')) throw new Problem(HAS_PASSWORD);
    this.main = stream('WordDocument');
    if (this.main.length < HEADER.tables) throw new Error('it holds no Word document');
    if (this.main.readUInt16LE(2) < WORD_97) throw new Problem(TOO_OLD);
    const flags = this.main.readUInt16LE(HEADER.flags);
    if (flags & 0x100) throw new Problem(HAS_PASSWORD);
    this.#tables = stream(flags & 0x200 ? '1Table' : '0Table');
    this.data = stream('Data');

    let list = this.table('pieces');
    while (list[0] === 1) list = list.subarray(3 + list.readUInt16LE(1));
    this.#pieces = rangesIn(list.subarray(5, 5 + list.readUInt32LE(1)), 8).map(({ start, end, data }) => {
      const offset = data.readUInt32LE(2);
      return offset & 0x40000000
        ? { start, end, offset: (offset & 0x3fffffff) / 2, width: 1 }
        : { start, end, offset, width: 2 };
    });
    const texts = this.#pieces.map(({ start, end, offset, width }) => {
      const piece = this.main.subarray(offset, offset + (end - start) * width);
      return width === 1 ? decode(piece, WESTERN) : piece.toString('utf16le');
    });
    this.text = texts.join('');
    if (this.text.length < this.startOf('footnotes')) throw new Error('its text is cut off');
  }

  /** With `andRest`, it runs on past its stated length. */
  table(name: TableName, andRest = false): Buffer {
    const at = HEADER.tables + 8 * TABLES[name];
    const [offset, length] = [this.main.readUInt32LE(at), this.main.readUInt32LE(at + 4)];
    return this.#tables.subarray(offset, andRest && length > 0 ? undefined : offset + length);
  }

  startOf(section: Section): number {
    return SECTIONS.slice(0, SECTIONS.indexOf(section)).reduce(
      (sum, _, at) => sum + this.main.readInt32LE(HEADER.lengths + 4 * at),
      0,
    );
  }

  /** The separate texts of a section, such as each footnote, by their positions in the whole text. */
  storiesIn(section: Exclude<Section, 'body' | 'macros'>, size = 0): Range[] {
    const first = this.startOf(section);
    return rangesIn(this.table(section), size).map(({ start, end, data }) => ({
      start: first + start,
      end: first + end,
      data,
    }));
  }

  /** Formatting is stored by where a character lies in the file, not by its position in the text. */
  offsetOf(position: number): number {
    const piece = rangeAt(this.#pieces, position);
    return piece ? piece.offset + (position - piece.start) * piece.width : -1;
  }
}
