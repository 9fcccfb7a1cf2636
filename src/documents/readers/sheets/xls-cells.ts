// The records of one sheet of an xls.
import { type BiffRecord, linkTarget, RECORD, unpackedNumber } from './biff.ts';
import type { NumberFormats } from './number-formats.ts';
import { type CellStyle, cellName, type Sheet, struckOut } from './sheet.ts';

const CHART = 0x20;
const [PICTURE, NOTE] = [8, 25];
const ERRORS: Record<number, string> = {
  0: '#NULL!',
  7: '#DIV/0!',
  15: '#VALUE!',
  23: '#REF!',
  29: '#NAME?',
  36: '#NUM!',
  42: '#N/A',
};

export interface Workbook {
  /** Excel 95 has strings in a code page. */
  isUnicode: boolean;
  strings: string[];
  styles: CellStyle[];
  formats: NumberFormats;
  text(record: BiffRecord, length: number): string;
}

const flagText = (value: number, isError: boolean): string =>
  isError ? (ERRORS[value] ?? '#ERROR!') : value ? 'TRUE' : 'FALSE';

class SheetReader {
  /** A formula whose result is text, which the next record holds. */
  #formula: BiffRecord | undefined;
  #hasResults = false;
  readonly #emptyResults: BiffRecord[] = [];
  #object = { kind: 0, id: 0 };
  readonly #noteTexts = new Map<number, string>();

  constructor(
    private readonly sheet: Sheet,
    private readonly book: Workbook,
  ) {}

  /** By the type of record. That of a cell starts with its row, column and style. */
  readonly handlers: Record<number, (record: BiffRecord) => void> = {
    [RECORD.SHARED_STRING]: (shared) => this.#put(shared, this.book.strings[shared.data.readUInt32LE(6)] ?? ''),
    [RECORD.LABEL]: (label) => this.#put(label, this.book.text(label, label.skip(6).number(2))),
    [RECORD.RICH_LABEL]: (richLabel) => this.handlers[RECORD.LABEL]?.(richLabel),
    [RECORD.NUMBER]: (number) => this.#put(number, number.data.readDoubleLE(6)),
    [RECORD.PACKED_NUMBER]: (packed) => this.#put(packed, unpackedNumber(packed.data.readInt32LE(6))),
    [RECORD.PACKED_NUMBERS]: (run) => {
      for (let at = 4, x = run.u16(2); at + 6 <= run.data.length; at += 6, x++)
        this.#put(run, unpackedNumber(run.data.readInt32LE(at + 2)), x, run.u16(at));
    },
    [RECORD.FLAG]: (flag) => this.#put(flag, flagText(flag.data.readUInt8(6), flag.data[7] === 1)),
    [RECORD.FORMULA]: (formula) => this.#addFormula(formula),
    [RECORD.FORMULA_TEXT]: (result) =>
      this.#formula && this.#put(this.#formula, this.book.text(result, result.number(2))),
    [RECORD.ROW]: (row) => row.u16(12) & 0x20 && this.sheet.hiddenRows.add(row.u16(0)),
    [RECORD.COLUMNS]: (columns) =>
      columns.u16(8) & 1 && this.sheet.hiddenColumns.push([columns.u16(0), columns.u16(2)]),
    [RECORD.MERGED]: (merged) => {
      for (let at = 2; at + 8 <= merged.data.length; at += 8) {
        const [first, last] = [0, 2].map((end) => cellName(merged.u16(at + end), merged.u16(at + end + 4)));
        this.sheet.merged.push(`${first}:${last}`);
      }
    },
    [RECORD.LINK]: (link) => this.sheet.link(link.u16(0), link.u16(4), linkTarget(link)),
    [RECORD.OBJECT]: (object) => {
      this.#object = { kind: object.u16(4), id: object.u16(6) };
      if (this.#object.kind === PICTURE) this.sheet.objects.push('Picture, not shown');
    },
    [RECORD.OBJECT_TEXT]: (box) => {
      const length = box.u16(10);
      const text = length > 0 ? box.toNextBlock().unicode(length) : '';
      if (this.#object.kind === NOTE) this.#noteTexts.set(this.#object.id, text);
      else if (text) this.sheet.objects.push(`Text box: ${text}`);
    },
    [RECORD.NOTE]: (note) => {
      const text = this.book.isUnicode ? this.#noteTexts.get(note.u16(6)) : this.book.text(note.skip(6), note.u16(4));
      if (text) this.sheet.note(note.u16(0), note.u16(2), text);
    },
  };

  /** A library that cannot calculate stores an empty result for every formula. */
  finish(): void {
    if (this.#hasResults) return;
    for (const cell of this.#emptyResults) this.sheet.mark(cell.u16(0), cell.u16(2), 'Formula with no stored value');
  }

  #put(cell: BiffRecord, value: string | number, x?: number, style?: number): void {
    const [head = cell.data] = cell.blocks;
    const { formatId = 0, struck = false } = this.book.styles[style ?? head.readUInt16LE(4)] ?? {};
    const text = this.book.formats.show(value, formatId);
    this.sheet.set(head.readUInt16LE(0), x ?? head.readUInt16LE(2), struck ? struckOut(text) : text);
  }

  #addFormula(formula: BiffRecord): void {
    const kind =
      formula.u16(12) === 0xffff ? (['text', 'flag', 'error', 'empty'] as const)[formula.u16(6) & 3] : 'number';
    this.#hasResults ||= kind !== 'empty';
    if (kind === 'number') this.#put(formula, formula.data.readDoubleLE(6));
    else if (kind === 'text') this.#formula = formula;
    else if (kind === 'empty') this.#emptyResults.push(formula);
    else this.#put(formula, flagText(formula.data.readUInt8(8), kind === 'error'));
  }
}

export function readSheet(sheet: Sheet, records: Iterable<BiffRecord>, book: Workbook): void {
  const reader = new SheetReader(sheet, book);
  // A chart has records of its own, inside those of the sheet. Some of them look like cells.
  const open: number[] = [];
  for (const record of records) {
    if (record.type === RECORD.BOF) {
      open.push(record.u16(2));
      if (open.at(-1) === CHART) sheet.objects.push('Chart, not shown');
    } else if (record.type === RECORD.EOF) open.pop();
    else if (open.at(-1) !== CHART) reader.handlers[record.type]?.(record);
    if (open.length > 0) continue;
    reader.finish();
    return;
  }
  throw new Error(`sheet ${sheet.name} is cut short`);
}
