import { Problem } from '../../../i18n/problem.ts';
import { t } from '../../../i18n/text.ts';
import type { DocumentFile, Reading } from '../../contract.ts';
import { ZipArchive } from '../../zip-archive.ts';
import { NumberFormats } from './number-formats.ts';
import { Sheet, workbookReading } from './sheet.ts';
import { readCells } from './xlsx-cells.ts';
import { readDrawing, readNotes } from './xlsx-overlays.ts';
import { cellStyles, relationshipsOf, sharedStrings, targetOf } from './xlsx-parts.ts';
import { type Attributes, isTrue, prefixed, streamXml } from './xml-stream.ts';

const BINARY = t('is a binary workbook (xlsb). Save it as xlsx.', '是二进制工作簿（xlsb），请另存为 xlsx。');

export async function read({ data }: DocumentFile): Promise<Reading> {
  const zip = await ZipArchive.open(data);
  const path = targetOf(await relationshipsOf(zip, ''), 'officeDocument') ?? 'xl/workbook.xml';
  if (path.endsWith('.bin')) throw new Problem(BINARY);
  const [formats, entries] = [new NumberFormats(), [] as Attributes[]];
  let isUncalculated = false;
  await streamXml(zip, path, {
    open(name, attributes) {
      if (name === 'sheet') entries.push(attributes);
      else if (name === 'workbookPr') formats.is1904 ||= isTrue(attributes.date1904);
      else if (name === 'calcPr') isUncalculated = isTrue(attributes.fullCalcOnLoad);
    },
  });
  if (entries.length === 0) throw new Error('it has no sheets');
  const links = await relationshipsOf(zip, path);
  const strings = await sharedStrings(zip, targetOf(links, 'sharedStrings') ?? 'xl/sharedStrings.xml');
  const styles = await cellStyles(zip, targetOf(links, 'styles') ?? 'xl/styles.xml', formats);

  const [sheets, pictures] = [[] as Sheet[], new Set<string>()];
  for (const entry of entries) {
    const sheet = new Sheet(entry.name ?? '');
    sheet.hidden = /hidden/i.test(entry.state ?? '');
    sheets.push(sheet);
    const sheetPath = links.get(prefixed(entry, 'id') ?? '')?.target;
    const sheetLinks = await relationshipsOf(zip, sheetPath ?? '');
    if (!(await readCells(sheet, sheetPath, sheetLinks, { zip, strings, styles, formats, isUncalculated })))
      sheet.objects.push('Its content is missing from the file');
    await readNotes(zip, sheet, sheetLinks);
    const drawing = targetOf(sheetLinks, 'drawing');
    if (drawing) for (const name of await readDrawing(zip, sheet, drawing)) pictures.add(name);
  }
  return workbookReading(sheets, formats.notes(), pictures);
}

export async function extract({ data }: DocumentFile, part: string): Promise<Buffer> {
  const zip = await ZipArchive.open(data);
  const entry = zip.entries.find(({ fileNameRaw }) => fileNameRaw.toString().endsWith(`/${part}`));
  if (!entry) throw new Error(`${part} is missing`);
  return zip.unpack(entry);
}
