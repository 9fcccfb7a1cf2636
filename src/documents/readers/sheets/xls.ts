// Excel's format from 1995 to 2003. The first records describe the workbook, and then come those of each sheet.
import CFB from 'cfb';
import iconv from 'iconv-lite';
import { Problem } from '../../../i18n/problem.ts';
import type { DocumentFile, Reading } from '../../contract.ts';
import { HAS_PASSWORD } from '../../limits.ts';
import { type BiffRecord, RECORD, recordsOf } from './biff.ts';
import { NumberFormats } from './number-formats.ts';
import { type RunStyle, Sheet, styledRun, workbookReading } from './sheet.ts';
import { readSheet, type Workbook } from './xls-cells.ts';

const EXCEL_97 = 0x600;
const MACRO_MODULE = 6;
const SCRIPTS = [undefined, 'super', 'sub'] as const;

function workbookStream(data: Buffer): Buffer {
  const container = CFB.read(data, { type: 'buffer' });
  // An xlsx with a password is stored in this container too.
  if (CFB.find(container, 'EncryptedPackage')) throw new Problem(HAS_PASSWORD);
  const stream = CFB.find(container, '/Workbook') ?? CFB.find(container, '/Book');
  if (!stream) throw new Error('it holds no workbook');
  return Buffer.from(stream.content as Uint8Array);
}

export async function read({ data }: DocumentFile): Promise<Reading> {
  const stream = workbookStream(data);
  const [sheets, fonts] = [new Map<Sheet, number>(), [] as RunStyle[]];
  // No font has the number 4.
  const fontAt = (number: number): RunStyle | undefined => fonts[number > 4 ? number - 1 : number];
  const styled = (run: string, font: number): string => styledRun(run, fontAt(font));
  let codePage = 'cp1252';
  const book: Workbook = {
    isUnicode: true,
    strings: [],
    styles: [],
    formats: new NumberFormats(),
    text: (record: BiffRecord, length: number) =>
      book.isUnicode ? record.unicode(length) : iconv.decode(record.bytes(length), codePage),
  };
  for (const record of recordsOf(stream)) {
    const { type } = record;
    if (type === RECORD.EOF) break;
    if (type === RECORD.PASSWORD) throw new Problem(HAS_PASSWORD);
    if (type === RECORD.BOF) book.isUnicode = record.u16(0) >= EXCEL_97;
    else if (type === RECORD.CODE_PAGE) codePage = record.u16(0) === 10_000 ? 'macintosh' : `cp${record.u16(0)}`;
    else if (type === RECORD.DATE_1904) book.formats.is1904 = record.u16(0) === 1;
    else if (type === RECORD.FONT)
      fonts.push({ struck: (record.u16(2) & 8) !== 0, script: SCRIPTS[record.data[8] ?? 0] });
    else if (type === RECORD.FORMAT)
      book.formats.define(record.number(2), book.text(record, record.number(book.isUnicode ? 2 : 1)));
    else if (type === RECORD.STYLE)
      book.styles.push({ formatId: record.u16(2), struck: fontAt(record.u16(0))?.struck ?? false });
    else if (type === RECORD.STRINGS) {
      for (record.skip(8); !record.isAtEnd; ) book.strings.push(record.unicode(record.number(2), styled));
    } else if (type === RECORD.SHEET) {
      const [offset, visibility, kind] = [record.number(4), record.number(1), record.number(1)];
      const sheet = new Sheet(book.text(record, record.number(1)));
      sheet.hidden = (visibility & 3) !== 0;
      if (kind !== MACRO_MODULE) sheets.set(sheet, offset);
    }
  }
  if (sheets.size === 0) throw new Error('it has no sheets');
  for (const [sheet, offset] of sheets) readSheet(sheet, recordsOf(stream, offset), book);
  return workbookReading([...sheets.keys()], book.formats.notes());
}
