// The cells of one worksheet of an xlsx.
import type { ZipArchive } from '../../zip-archive.ts';
import type { NumberFormats } from './number-formats.ts';
import { type CellStyle, cellAt, cellName, type Sheet, struckOut } from './sheet.ts';
import { type Relationship, RichText, unescaped } from './xlsx-parts.ts';
import { type Attributes, isTrue, prefixed, streamXml } from './xml-stream.ts';

export interface Workbook {
  zip: ZipArchive;
  strings: string[];
  styles: CellStyle[];
  formats: NumberFormats;
  /** The file asks to be calculated when opened. Libraries that cannot calculate do this, and store 0 for each result. */
  isUncalculated: boolean;
}

/** `value` and `formula` are absent if the cell has no such element. */
interface Cell extends Attributes {
  value?: string;
  formula?: string;
}

function storedText({ t: type, value = '' }: Cell, formatId: number, { strings, formats }: Workbook): string {
  if (type === 'e' || !value) return value;
  if (type === 'b') return isTrue(value) ? 'TRUE' : 'FALSE';
  if (type === 'd') return value.replace(/T00:00:00(\.0+)?Z?$/, '').replace(/(?<=\d)T/, ' ');
  if (type === 's') return formats.show(strings[Number(value)] ?? '', formatId);
  const isText = type === 'str' || type === 'inlineStr' || Number.isNaN(Number(value));
  return formats.show(isText ? unescaped(value) : Number(value), formatId);
}

function lacksResult({ t: type, value }: Cell, { isUncalculated }: Workbook): boolean {
  return value === undefined || (value === '' && type !== 'str') || (value === '0' && isUncalculated);
}

/** For a picture in a cell, Excel stores an error with metadata, and WPS a formula. */
function isPicture({ vm, value = '', formula = value }: Cell): boolean {
  return (!!vm && value === '#VALUE!') || /^=?(_xlfn\.)?DISPIMG\(/.test(formula);
}

function addCell(sheet: Sheet, y: number, x: number, cell: Cell, book: Workbook): void {
  const { formula } = cell;
  const { formatId = 0, struck = false } = book.styles[Number(cell.s ?? 0)] ?? {};
  if (isPicture(cell)) {
    sheet.mark(y, x, 'Picture or linked data, not shown');
    return;
  }
  if (formula !== undefined && lacksResult(cell, book)) {
    sheet.set(y, x, `=${formula} [No stored value]`);
    return;
  }
  const text = storedText(cell, formatId, book);
  sheet.set(y, x, struck ? struckOut(text) : text);
  const link = formula && /^HYPERLINK\("([^"]+)"[,)]/i.exec(formula)?.[1];
  if (link) sheet.link(y, x, link);
}

/** Returns false if the file lacks this part. */
export function readCells(
  sheet: Sheet,
  path: string | undefined,
  relationships: Map<string, Relationship>,
  book: Workbook,
): Promise<boolean> {
  const inline = new RichText();
  /** A formula that was filled down is stored once, in its first cell. */
  const sharedFormulas = new Map<string, string>();
  let [y, x] = [-1, -1];
  let cell: Cell = {};
  let sharedId: string | undefined;
  /** An array formula too is only in its first cell. */
  let arrays: { from: [number, number]; to: [number, number] }[] = [];

  const open = (name: string, attributes: Attributes): void => {
    // Rows and cells need not state their places.
    if (name === 'c') {
      cell = attributes;
      [y, x] = cell.r ? cellAt(cell.r) : [y, x + 1];
    } else if (name === 'row') {
      [y, x] = [attributes.r ? Number(attributes.r) - 1 : y + 1, -1];
      arrays = arrays.filter(({ to }) => y <= to[0]);
      if (isTrue(attributes.hidden) || Number(attributes.ht) === 0) sheet.hiddenRows.add(y);
    } else if (name === 'f') {
      sharedId = attributes.si;
      const last = attributes.t === 'array' && attributes.ref?.split(':')[1];
      if (last && book.isUncalculated) arrays.push({ from: [y, x], to: cellAt(last) });
    } else if (name === 'col' && (isTrue(attributes.hidden) || Number(attributes.width) === 0))
      sheet.hiddenColumns.push([Number(attributes.min) - 1, Number(attributes.max) - 1]);
    else if (name === 'mergeCell' && attributes.ref) sheet.merged.push(attributes.ref);
    else if (name === 'hyperlink') {
      const address = relationships.get(prefixed(attributes, 'id') ?? '')?.target ?? '';
      sheet.link(...cellAt(attributes.ref ?? ''), address + (attributes.location ? `#${attributes.location}` : ''));
    } else inline.open(name, attributes);
  };
  const close = (name: string, text: string): void => {
    if (name === 'v') cell.value = text;
    else if (name === 'c') {
      const array = arrays.findLast(({ from, to }) => x >= from[1] && x <= to[1]);
      if (array) cell.formula ??= `[Filled from ${cellName(...array.from)}]`;
      addCell(sheet, y, x, cell, book);
    } else if (name === 'is') cell.value = inline.take();
    else if (name === 'f') {
      if (sharedId && text) sharedFormulas.set(sharedId, `${text} [Filled from ${cellName(y, x)}]`);
      cell.formula = text || (sharedFormulas.get(sharedId ?? '') ?? '');
    } else inline.close(name, text);
  };
  return streamXml(book.zip, path, { open, close });
}
