// The parts of an xlsx that its cells refer to: links between parts, strings and styles.
import { posix } from 'node:path';
import type { ZipArchive } from '../../zip-archive.ts';
import type { NumberFormats } from './number-formats.ts';
import { type CellStyle, type RunStyle, styledRun } from './sheet.ts';
import { streamXml, type XmlHandlers } from './xml-stream.ts';

export interface Relationship {
  /** The last word of its type, such as `worksheet`. */
  type: string;
  /** A path in the archive, or an outside address. */
  target: string;
}

export async function relationshipsOf(zip: ZipArchive, path: string): Promise<Map<string, Relationship>> {
  const [folder, found] = [posix.dirname(path), new Map<string, Relationship>()];
  await streamXml(zip, posix.join(folder, '_rels', `${posix.basename(path)}.rels`), {
    open(_, { Id, Type = '', Target = '', TargetMode }) {
      const target = TargetMode === 'External' ? Target : posix.resolve('/', folder, Target).slice(1);
      if (Id) found.set(Id, { type: posix.basename(Type), target });
    },
  });
  return found;
}

export function targetOf(relationships: Map<string, Relationship>, type: string): string | undefined {
  return [...relationships.values()].find((each) => each.type === type)?.target;
}

/** Office writes a control character as `_x000D_`. */
export function unescaped(text: string): string {
  return text.replace(/_x([\dA-F]{4})_/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
}

/** Collects a string that comes in runs, without the phonetic guides that Japanese Excel adds. */
export class RichText implements XmlHandlers {
  #text = '';
  #inGuide = false;
  #style: RunStyle = {};

  open(name: string, { val }: { val?: string }): void {
    if (name === 'rPh') this.#inGuide = true;
    else if (name === 'strike') this.#style.struck = val !== '0' && val !== 'false';
    else if (name === 'vertAlign' && val !== 'baseline') this.#style.script = val === 'subscript' ? 'sub' : 'super';
  }

  close(name: string, text: string): void {
    if (name === 't' && !this.#inGuide) this.#text += styledRun(text, this.#style);
    else if (name === 'rPh') this.#inGuide = false;
    else if (name === 'r') this.#style = {};
  }

  take(): string {
    const text = unescaped(this.#text);
    this.#text = '';
    return text;
  }
}

export async function sharedStrings(zip: ZipArchive, path: string | undefined): Promise<string[]> {
  const [strings, rich] = [[] as string[], new RichText()];
  await streamXml(zip, path, {
    open: (name, attributes) => rich.open(name, attributes),
    close: (name, text) => (name === 'si' ? strings.push(rich.take()) : rich.close(name, text)),
  });
  return strings;
}

/** Also defines the workbook's own formats. */
export async function cellStyles(
  zip: ZipArchive,
  path: string | undefined,
  formats: NumberFormats,
): Promise<CellStyle[]> {
  const [styles, struckFonts] = [[] as CellStyle[], [] as boolean[]];
  let list = '';
  await streamXml(zip, path, {
    open(name, { numFmtId = '0', formatCode = '', fontId, val }) {
      if (/^(numFmts|fonts|cellXfs|cellStyleXfs|dxfs)$/.test(name)) list = name;
      else if (list === 'numFmts' && name === 'numFmt') formats.define(Number(numFmtId), formatCode);
      else if (list === 'fonts' && name === 'font') struckFonts.push(false);
      else if (list === 'fonts' && name === 'strike') struckFonts.splice(-1, 1, val !== '0' && val !== 'false');
      else if (list === 'cellXfs' && name === 'xf')
        styles.push({ formatId: Number(numFmtId), struck: struckFonts[Number(fontId)] ?? false });
    },
  });
  return styles;
}
