// An OpenDocument spreadsheet stores each cell's text as it is displayed, so no number format is applied here.
import type { DocumentFile, Reading } from '../../contract.ts';
import { ZipArchive } from '../../zip-archive.ts';
import { scriptAt } from '../office/odf-styles.ts';
import { withLostValue } from './number-formats.ts';
import { cellName, type RunStyle, Sheet, struckOut, styledRun, workbookReading } from './sheet.ts';
import { type Attributes, streamXml, type XmlHandlers } from './xml-stream.ts';

export { extract } from '../office/package.ts';

const SPACES: Record<string, string> = { s: ' ', tab: ' ', 'line-break': ' ' };

/** The rows of LibreOffice's largest sheet. */
const MAX_COUNT = 2 ** 24;

function count(attributes: Attributes, name: string): number {
  const given = Number(attributes[`table:number-${name}`] ?? 1);
  if (Number.isInteger(given) && given >= 0 && given <= MAX_COUNT) return given;
  throw new Error('a count of its rows or columns is not valid');
}

const isHidden = (attributes: Attributes): boolean => /collapse|filter/.test(attributes['table:visibility'] ?? '');

function runStyle(attributes: Attributes): RunStyle {
  const struck = attributes['style:text-line-through-style'] === 'solid';
  return { struck, script: scriptAt(attributes['style:text-position']) };
}

/** The text of a cell that has no paragraph, as in a file that a script wrote. */
function rawText(cell: Attributes): string {
  const stored = ['value', 'date-value', 'time-value', 'boolean-value', 'string-value'].map(
    (key) => cell[`office:${key}`],
  );
  const formula = cell['table:formula']
    ?.replace(/^\w+:/, '')
    .replace(/\[\.?([^\]]*)\]/g, '$1')
    .replaceAll(':.', ':');
  return stored.find((value) => value !== undefined) ?? (formula ? `${formula} [No stored value]` : '');
}

class Content implements XmlHandlers {
  readonly sheets: Sheet[] = [];
  readonly notes: string[] = [];
  readonly pictures = new Set<string>();
  readonly #hiddenStyles = new Set<string | undefined>();
  readonly #textStyles = new Map<string | undefined, RunStyle>();
  /** Where each open span starts in the paragraph. */
  readonly #spans: { from: number; style?: RunStyle }[] = [];
  #style: string | undefined;
  #sheet = new Sheet('');
  #y = 0;
  #x = 0;
  #row: Attributes = {};
  #cell: Attributes = {};
  /** The cells of this row, which may stand for many rows. */
  #cells: [x: number, text: string][] = [];
  #remarks = '';
  /** The paragraphs of the cell, and of a note or a drawing inside it. */
  readonly #paragraphs: string[][] = [[]];
  #paragraph: string | undefined;
  /** The names of the notes and drawings that are open. */
  readonly #overlays: string[] = [];

  open(name: string, attributes: Attributes): void {
    const styleName = attributes['table:style-name'];
    if (name.endsWith('style')) this.#style = attributes['style:name'];
    else if (attributes['table:display'] === 'false' && name === 'table-properties')
      this.#hiddenStyles.add(this.#style);
    else if (name === 'text-properties') this.#textStyles.set(this.#style, runStyle(attributes));
    else if (name === 'span')
      this.#spans.push({
        from: this.#paragraph?.length ?? 0,
        style: this.#textStyles.get(attributes['text:style-name']),
      });
    else if (name === 'table') {
      [this.#sheet, this.#y, this.#x] = [new Sheet(attributes['table:name'] ?? ''), 0, 0];
      this.#sheet.hidden = this.#hiddenStyles.has(styleName);
      this.sheets.push(this.#sheet);
    } else if (name === 'table-column') {
      const first = this.#x;
      this.#x += count(attributes, 'columns-repeated');
      if (isHidden(attributes)) this.#sheet.hiddenColumns.push([first, this.#x - 1]);
    } else if (name === 'table-row') [this.#row, this.#cells, this.#x] = [attributes, [], 0];
    else if (name.endsWith('table-cell')) [this.#cell, this.#remarks, this.#paragraphs[0]] = [attributes, '', []];
    else if (name === 'annotation' || attributes['draw:z-index']) this.#openOverlay(name);
    else if (name === 'p') this.#paragraph = '';
    else if (name === 'a') this.#remarks += ` [Link: ${attributes['xlink:href']}]`;
    else if (name === 'object') this.#sheet.objects.push('Chart or other object, not shown');
    else if (name === 'image') this.#addPicture(attributes['xlink:href'] ?? '');
    else this.text(SPACES[name] ?? '');
  }

  text(text: string): void {
    if (this.#paragraph !== undefined) this.#paragraph += text;
  }

  close(name: string): void {
    if (name === 'p') {
      this.#paragraphs.at(-1)?.push(this.#paragraph ?? '');
      this.#paragraph = undefined;
    } else if (name === 'span') this.#closeSpan();
    else if (name === this.#overlays.at(-1)) this.#closeOverlay();
    else if (name.endsWith('table-cell')) this.#addCell();
    else if (name === 'table-row') this.#addRow();
  }

  #closeSpan(): void {
    const { from, style } = this.#spans.pop() ?? {};
    this.#paragraph &&= this.#paragraph.slice(0, from) + styledRun(this.#paragraph.slice(from), style);
  }

  #openOverlay(name: string): void {
    this.#overlays.push(name);
    this.#paragraphs.push([]);
  }

  #closeOverlay(): void {
    const text = this.#paragraphs.pop()?.join(' ').trim();
    if (this.#overlays.pop() === 'annotation') this.#remarks += ` [Note: ${text}]`;
    else if (text) this.#sheet.objects.push(`Text box: ${text}`);
  }

  #addPicture(path: string): void {
    if (!path.startsWith('Pictures/')) return;
    this.pictures.add(path);
    this.#sheet.objects.push(`Picture, part "${path}"`);
  }

  #addCell(): void {
    const [cell, y, x] = [this.#cell, this.#y, this.#x];
    let shown = this.#paragraphs[0]?.length ? this.#paragraphs[0].join(' ').trim() : rawText(cell);
    const value = Number.parseFloat(cell['office:value'] ?? '');
    if (Number.isFinite(value)) shown = withLostValue(shown, value);
    const date = cell['office:date-value']?.slice(0, 10);
    if (date && /^\d\d?[/.-]\d/.test(shown) && date.slice(5, 7) !== date.slice(8))
      this.notes[0] ??= `Dates are written as ${shown} for ${date}.`;
    const isStruck = this.#textStyles.get(cell['table:style-name'])?.struck;
    const text = ((isStruck ? struckOut(shown) : shown) + this.#remarks).trim();
    const [rows, columns] = [count(cell, 'rows-spanned'), count(cell, 'columns-spanned')];
    if (rows * columns > 1) this.#sheet.merged.push(`${cellName(y, x)}:${cellName(y + rows - 1, x + columns - 1)}`);
    this.#x += count(cell, 'columns-repeated');
    for (let each = x; text && each < this.#x; each++) this.#cells.push([each, text]);
  }

  #addRow(): void {
    const first = this.#y;
    this.#y += count(this.#row, 'rows-repeated');
    for (let y = first; this.#cells.length > 0 && y < this.#y; y++) {
      if (isHidden(this.#row)) this.#sheet.hiddenRows.add(y);
      for (const [x, text] of this.#cells) this.#sheet.set(y, x, text);
    }
  }
}

export async function read({ data }: DocumentFile): Promise<Reading> {
  const content = new Content();
  await streamXml(await ZipArchive.open(data), 'content.xml', content);
  if (content.sheets.length === 0) throw new Error('it has no sheets');
  return workbookReading(content.sheets, content.notes, content.pictures);
}
