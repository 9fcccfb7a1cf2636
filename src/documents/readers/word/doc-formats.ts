// The formatting of a Word 97-2003 file's characters and paragraphs, as far as it changes what they say.
import type { Paragraph, Style } from '../office/story.ts';
import { type DocFile, rangeAt, rangesIn, stringAt, stringsIn } from './doc-file.ts';
import { DocLists } from './doc-lists.ts';

/** The codes of properties, which the format calls sprms. */
const CODES = {
  deleted: 0x0800,
  inserted: 0x0801,
  insertedBy: 0x4804,
  deletedBy: 0x4863,
  struck: 0x0837,
  doubleStruck: 0x2a53,
  hidden: 0x083c,
  script: 0x2a48,
  special: 0x0855,
  symbol: 0x6a09,
  font: 0x4a4f,
  style: 0x4a30,
  dataOffset: 0x6a03,
  inTable: 0x2416,
  depth: 0x6649,
  rowEnd: 0x2417,
  innerCellEnd: 0x244b,
  innerRowEnd: 0x244c,
  cells: 0xd608,
  level: 0x260a,
  list: 0x460b,
  outline: 0x2640,
  storedElsewhere: 0x6646,
};
/** An operand's size, by the top three bits of its code. With 0, the operand begins with its size. */
const OPERAND_BYTES = [1, 1, 2, 4, 2, 2, 0, 3];
const PAGE_BYTES = 512;
const MAX_INHERITED = 20;
const MAX_DEPTH = 20;

type Properties = Map<number, Buffer>;

interface Run {
  start: number;
  end: number;
  /** For a paragraph. */
  style: number;
  properties: Properties;
}

interface NamedStyle {
  base: number;
  heading?: number;
  properties: Properties;
}

export interface Characters {
  style: Style;
  font?: string;
  symbol?: string;
  /** The character stands for something else, such as a picture. */
  isSpecial: boolean;
  /** Where that is in the data stream. */
  dataOffset?: number;
}

export interface ParagraphEnd extends Paragraph {
  depth: number;
  endsCell: boolean;
  /** Set if this is the mark that ends a row. */
  row?: { lefts?: number[] };
}

function propertiesIn(bytes: Buffer): Properties {
  const properties: Properties = new Map();
  for (let at = 0; at + 3 <= bytes.length; ) {
    const code = bytes.readUInt16LE(at);
    const size =
      code === CODES.cells ? bytes.readUInt16LE(at + 2) + 1 : OPERAND_BYTES[code >> 13] || bytes.readUInt8(at + 2) + 1;
    if (at + 2 + size <= bytes.length) properties.set(code, bytes.subarray(at + 2, at + 2 + size));
    at += 2 + size;
  }
  return properties;
}

function numberIn(properties: Properties, name: keyof typeof CODES): number | undefined {
  const operand = properties.get(CODES[name]);
  return operand?.readUIntLE(0, operand.length);
}

/** The runs in pages of formatting (FKPs). Each run's entry gives the place of its properties in the page. */
function runsIn(file: DocFile, kind: 'characterPages' | 'paragraphPages'): Run[] {
  const size = kind === 'characterPages' ? 1 : 13;
  return rangesIn(file.table(kind), 4).flatMap(({ data: number }) => {
    const page = file.main.subarray((number.readUInt32LE(0) & 0x3fffff) * PAGE_BYTES).subarray(0, PAGE_BYTES);
    return rangesIn(page.subarray(0, 4 + page.readUInt8(PAGE_BYTES - 1) * (4 + size)), size).map(
      ({ start, end, data }) => {
        const at = 2 * data.readUInt8(0);
        const length = page.readUInt8(at);
        if (at === 0) return { start, end, style: 0, properties: new Map() };
        if (size === 1)
          return { start, end, style: 0, properties: propertiesIn(page.subarray(at + 1, at + 1 + length)) };
        const bytes = length
          ? page.subarray(at + 1, at + 2 * length)
          : page.subarray(at + 2, at + 2 + 2 * page.readUInt8(at + 1));
        const own = propertiesIn(bytes.subarray(2));
        const offset = numberIn(own, 'storedElsewhere');
        const rest =
          offset === undefined
            ? undefined
            : file.data.subarray(offset + 2, offset + 2 + file.data.readUInt16LE(offset));
        return { start, end, style: bytes.readUInt16LE(0), properties: rest ? propertiesIn(rest) : own };
      },
    );
  });
}

function namedStyle(entry: Buffer, nameOffset: number): NamedStyle {
  const [builtIn, kind] = [entry.readUInt16LE(0) & 0xfff, entry.readUInt16LE(2) & 0xf];
  const lists: Buffer[] = [];
  for (let at = stringAt(entry, nameOffset).end + 2; at + 2 <= entry.length; ) {
    const length = entry.readUInt16LE(at);
    lists.push(entry.subarray(at + 2, at + 2 + length));
    at += 2 + length + (length % 2);
  }
  // A paragraph style has a list for the paragraph, after its own number, and one for its characters.
  const used = kind === 1 ? [lists[0]?.subarray(2), lists[1]] : kind === 2 ? [lists[0]] : [];
  const properties = new Map(used.flatMap((bytes) => (bytes ? [...propertiesIn(bytes)] : [])));
  return { base: entry.readUInt16LE(2) >> 4, heading: builtIn >= 1 && builtIn <= 9 ? builtIn : undefined, properties };
}

function stylesIn(table: Buffer): (NamedStyle | undefined)[] {
  const styles = [];
  for (let at = 2 + table.readUInt16LE(0); at + 2 <= table.length; at += 2 + table.readUInt16LE(at)) {
    const entry = table.subarray(at + 2, at + 2 + table.readUInt16LE(at));
    styles.push(entry.length > 0 ? namedStyle(entry, table.readUInt16LE(4)) : undefined);
  }
  return styles;
}

function fontsIn(table: Buffer): string[] {
  const names = [];
  for (let at = 4; at < table.length; at += 1 + table.readUInt8(at))
    names.push(table.toString('utf16le', at + 40, at + 1 + table.readUInt8(at)).split('\0')[0] ?? '');
  return names;
}

export class DocFormats {
  readonly #characterRuns: Run[];
  readonly #paragraphRuns: Run[];
  readonly #styles: (NamedStyle | undefined)[];
  readonly #fonts: string[];
  readonly #authors: string[];
  readonly #lists: DocLists;
  #last?: { run?: Run; paragraph?: Run; characters: Characters };

  constructor(private readonly file: DocFile) {
    this.#characterRuns = runsIn(file, 'characterPages');
    this.#paragraphRuns = runsIn(file, 'paragraphPages');
    this.#styles = stylesIn(file.table('styles'));
    this.#fonts = fontsIn(file.table('fonts'));
    this.#authors = stringsIn(file.table('changeAuthors'), 6).map(({ text }) => text);
    this.#lists = new DocLists(file);
  }

  #inherited(id: number | undefined, depth = 0): [number, Buffer][] {
    const style = id === undefined || depth > MAX_INHERITED ? undefined : this.#styles[id];
    return style ? [...this.#inherited(style.base, depth + 1), ...style.properties] : [];
  }

  /** The same object for as long as the formatting stays the same. */
  characters(position: number): Characters {
    const offset = this.file.offsetOf(position);
    const [run, paragraph] = [rangeAt(this.#characterRuns, offset), rangeAt(this.#paragraphRuns, offset)];
    if (this.#last && this.#last.run === run && this.#last.paragraph === paragraph) return this.#last.characters;
    const own = run?.properties ?? new Map();
    const styled = new Map([...this.#inherited(paragraph?.style), ...this.#inherited(numberIn(own, 'style'))]);
    const all = new Map([...styled, ...own]);
    // 0x80 means "as in the style", and 0x81 the opposite.
    const isOn = (name: keyof typeof CODES): boolean => {
      const [value = 0x80, inStyle = 0] = [numberIn(own, name), numberIn(styled, name)];
      return !!((value & 0x80 ? value ^ inStyle : value) & 1);
    };
    const author = (name: keyof typeof CODES): string =>
      this.#authors[numberIn(all, name) ?? numberIn(all, 'insertedBy') ?? -1] ?? '';
    const symbol = all.get(CODES.symbol);
    const characters = {
      style: {
        inserted: isOn('inserted') ? author('insertedBy') : undefined,
        deleted: isOn('deleted') ? author('deletedBy') : undefined,
        struck: isOn('struck') || isOn('doubleStruck'),
        hidden: isOn('hidden'),
        script: ([undefined, 'super', 'sub'] as const)[numberIn(all, 'script') ?? 0],
      },
      font: this.#fonts[symbol?.readUInt16LE(0) ?? numberIn(all, 'font') ?? -1],
      symbol: symbol?.toString('utf16le', 2),
      isSpecial: isOn('special'),
      dataOffset: numberIn(own, 'dataOffset'),
    };
    this.#last = { run, paragraph, characters };
    return characters;
  }

  /** Call it once for the mark that ends each paragraph, in order, since it counts the items of lists. */
  paragraph(position: number): ParagraphEnd {
    const run = rangeAt(this.#paragraphRuns, this.file.offsetOf(position));
    const all = new Map([...this.#inherited(run?.style), ...(run?.properties ?? [])]);
    const endsCell = this.file.text[position] === '\x07' || !!numberIn(all, 'innerCellEnd');
    const depth = Math.min(numberIn(all, 'depth') || numberIn(all, 'inTable') || Number(endsCell), MAX_DEPTH);
    if (numberIn(all, 'rowEnd') || numberIn(all, 'innerRowEnd')) {
      const cells = all.get(CODES.cells);
      const lefts = cells && Array.from({ length: cells.readUInt8(2) }, (_, at) => cells.readInt16LE(3 + 2 * at));
      return { depth, endsCell, row: { lefts } };
    }
    const [outline = 9, level = 0] = [numberIn(all, 'outline'), numberIn(all, 'level')];
    const isDeleted = this.characters(position).style.deleted !== undefined;
    const label = isDeleted ? undefined : this.#lists.next(numberIn(all, 'list'), level);
    return {
      depth,
      endsCell,
      level,
      label,
      heading: outline < 9 ? outline + 1 : this.#styles[run?.style ?? 0]?.heading,
    };
  }
}
