// A small document can unpack to gigabytes or keep a parser busy for ever. So each is read by a short-lived
// process with a limit on its time and memory, which also keeps the parsers out of the gateway's memory.
import { extname } from 'node:path';
import { clipped, size } from '../../i18n/format.ts';
import { t } from '../../i18n/text.ts';
import { ProgramFailed, streamed } from '../../system/process-stream.ts';
import { fileProblem } from './problems.ts';
import { type DocumentFormat, libraryFor, MAX_MEMORY_BYTES, MAX_SECONDS, programFor, UNREADABLE } from './readers.ts';

/** PDF readers accept a header anywhere in this many bytes, and sites often put a BOM or a warning before it. */
const PDF_LEAD_BYTES = 1024;

export function documentFormat(path: string, start: Buffer): DocumentFormat | undefined {
  const [head, extension] = [start.toString('latin1', 0, PDF_LEAD_BYTES), extname(path).toLowerCase()];
  if (/^(\xef\xbb\xbf|\s)*%PDF-/.test(head) || (extension === '.pdf' && head.includes('%PDF-'))) return 'PDF';
  if (!head.startsWith('PK\x03\x04')) return undefined;
  // Exports often have the new format under the old name.
  if (/^\.doc[xm]?$/.test(extension)) return 'docx';
  return /^\.xls[xm]?$/.test(extension) ? 'xlsx' : undefined;
}

/** Office's container from before 2007, which it still uses for a file with a password. */
export function isOldOffice(path: string, start: Buffer): boolean {
  return start.toString('hex', 0, 4) === 'd0cf11e0' && /^\.((doc|xls)[xm]?|wps|et)$/i.test(extname(path));
}

const OVER_LIMITS = t(
  `takes more than ${size(MAX_MEMORY_BYTES)} or ${MAX_SECONDS} s to read. Split it, or export the part that is needed.`,
  `读取所需内存超过 ${size(MAX_MEMORY_BYTES)} 或时间超过 ${MAX_SECONDS} 秒。请拆分文件，或只导出需要的部分。`,
);

/** The text of the document in `source`, an open file or its bytes. Reading stops when the caller stops iterating. */
export async function* documentText(
  path: string,
  source: number | Buffer,
  format: DocumentFormat,
  signal: AbortSignal,
): AsyncGenerator<string> {
  const argv = [process.execPath, '-e', programFor(format), libraryFor(format)];
  try {
    // A script's imports are looked for from `cwd`.
    yield* streamed(argv, { cwd: import.meta.dirname, input: source, signal });
  } catch (error) {
    if (!(error instanceof ProgramFailed)) throw error;
    if (error.status !== UNREADABLE) throw fileProblem(path, OVER_LIMITS);
    const reason = clipped(error.message, 200);
    throw fileProblem(
      path,
      t(
        `cannot be read as ${format} (${reason}). If it is damaged or has a password, ask for another copy.`,
        `无法按 ${format} 读取（${reason}）。如果文件已损坏或设有密码，请另发一份。`,
      ),
    );
  }
}
