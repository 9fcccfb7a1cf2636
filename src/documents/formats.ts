// Tells which reader a file needs, from its name and its first bytes.
import { extname } from 'node:path';

/** Each has a line in readers/list.ts. `documentFormat` never gives HTML, whose source is text, or HEIC, which is a picture. */
export type DocumentFormat =
  'PDF' | 'docx' | 'doc' | 'odt' | 'RTF' | 'pptx' | 'odp' | 'xlsx' | 'xls' | 'ods' | 'mail' | 'zip' | 'HTML' | 'HEIC';

/** PDF readers accept a header anywhere in this many bytes, and sites often put a BOM or a warning before it. */
const PDF_LEAD_BYTES = 1024;

/** What a name promises. Exports often have the new format under the old name, so the content has the last word. */
const BY_EXTENSION: [RegExp, DocumentFormat][] = [
  [/^\.pdf$/, 'PDF'],
  [/^\.do[ct][xm]$/, 'docx'],
  [/^\.(doc|wps)$/, 'doc'],
  [/^\.o[dt]t$/, 'odt'],
  [/^\.rtf$/, 'RTF'],
  [/^\.p(pt|ps|ot)[xm]$/, 'pptx'],
  [/^\.o[dt]p$/, 'odp'],
  [/^\.xl[st][xmb]$/, 'xlsx'],
  [/^\.(xl[st]|et)$/, 'xls'],
  [/^\.o[dt]s$/, 'ods'],
  [/^\.eml$/, 'mail'],
];

/** What only a zip of that format holds, for a download or an attachment with no useful name. */
const ZIP_MARKS: [string, DocumentFormat][] = [
  ['word/document.xml', 'docx'],
  ['ppt/presentation.xml', 'pptx'],
  ['xl/workbook.', 'xlsx'],
  ['mimetypeapplication/vnd.oasis.opendocument.text', 'odt'],
  ['mimetypeapplication/vnd.oasis.opendocument.presentation', 'odp'],
  ['mimetypeapplication/vnd.oasis.opendocument.spreadsheet', 'ods'],
];

export function formatByName(path: string): DocumentFormat | undefined {
  const extension = extname(path).toLowerCase();
  return BY_EXTENSION.find(([pattern]) => pattern.test(extension))?.[1];
}

export function isZip(start: Buffer): boolean {
  return ['PK\x03\x04', 'PK\x05\x06'].includes(start.toString('latin1', 0, 4));
}

export function isHeic(start: Buffer): boolean {
  const head = start.toString('latin1', 4, 40);
  return /^ftyp(hei[cx]|hev[cx]|m[is]f1)/.test(head) && !head.includes('avif');
}

/** Office's container from before 2007, which it still uses for a file with a password. */
function isCompound(start: Buffer): boolean {
  return start.toString('hex', 0, 4) === 'd0cf11e0';
}

export function isOldSlides(path: string, start: Buffer): boolean {
  return isCompound(start) && /^\.(pp[ts][xm]?|dps)$/i.test(extname(path));
}

function zipFormat(path: string, start: Buffer): DocumentFormat {
  if (/\.zip$/i.test(path)) return 'zip';
  const named = formatByName(path);
  if (named && ZIP_MARKS.some(([, format]) => format === named)) return named;
  return (
    ZIP_MARKS.find(([mark]) => start.includes(mark))?.[1] ??
    (named === 'xls' ? 'xlsx' : named === 'doc' ? 'docx' : 'zip')
  );
}

export function documentFormat(path: string, start: Buffer): DocumentFormat | undefined {
  const [head, named] = [start.toString('latin1', 0, PDF_LEAD_BYTES), formatByName(path)];
  if (/^(\xef\xbb\xbf|\s)*%PDF-/.test(head) || (named === 'PDF' && head.includes('%PDF-'))) return 'PDF';
  if (/^(\xef\xbb\xbf|\s)*\{\\rtf/.test(head)) return 'RTF';
  if (isZip(start)) return zipFormat(path, start);
  if (!isCompound(start)) return named === 'mail' && /^[\w-]+:/m.test(head) ? named : undefined;
  if (named === 'doc' || named === 'docx' || named === 'RTF') return 'doc';
  if (!named && !isOldSlides(path, start) && start.includes('WordDocument', 0, 'utf16le')) return 'doc';
  const isWorkbook =
    named === 'xls' || named === 'xlsx' || (!extname(path) && start.includes('Workbook', 0, 'utf16le'));
  return isWorkbook ? 'xls' : undefined;
}
