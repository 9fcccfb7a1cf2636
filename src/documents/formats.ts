// Tells which reader a file needs, from its name and its first bytes.
import { extname } from 'node:path';

/** Each has a line in readers/list.ts. HTML is never detected: `read_file` shows its source. */
export type DocumentFormat = 'PDF' | 'docx' | 'xlsx' | 'HTML';

/** PDF readers accept a header anywhere in this many bytes, and sites often put a BOM or a warning before it. */
const PDF_LEAD_BYTES = 1024;

export function isZip(start: Buffer): boolean {
  return start.toString('latin1', 0, 4) === 'PK\x03\x04';
}

export function documentFormat(path: string, start: Buffer): DocumentFormat | undefined {
  const [head, extension] = [start.toString('latin1', 0, PDF_LEAD_BYTES), extname(path).toLowerCase()];
  if (/^(\xef\xbb\xbf|\s)*%PDF-/.test(head) || (extension === '.pdf' && head.includes('%PDF-'))) return 'PDF';
  if (!isZip(start)) return undefined;
  // Exports often have the new format under the old name.
  if (/^\.doc[xm]?$/.test(extension)) return 'docx';
  return /^\.xls[xm]?$/.test(extension) ? 'xlsx' : undefined;
}

/** Office's container from before 2007, which it still uses for a file with a password. */
export function isOldOffice(path: string, start: Buffer): boolean {
  return start.toString('hex', 0, 4) === 'd0cf11e0' && /^\.((doc|xls)[xm]?|wps|et)$/i.test(extname(path));
}
