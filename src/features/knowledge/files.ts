// Finds the documents in a folder and reads their text, within limits.
import { closeSync, fstatSync, lstatSync } from 'node:fs';
import { opendir } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { type DocumentFormat, documentFormat, formatByName } from '../../documents/formats.ts';
import { readDocument } from '../../documents/index.ts';
import { size } from '../../i18n/format.ts';
import { textOf } from '../../i18n/problem.ts';
import { type Text, t } from '../../i18n/text.ts';
import { decodeStream, detectEncoding, UTF8 } from '../../system/encoding.ts';
import { errorCode } from '../../system/paths.ts';
import { settledStamp } from '../../system/stamp.ts';
import { chunksOf, isStillReal, MAX_WHOLE_BYTES, openFile, readStart } from '../../tools/files/disk.ts';
import { fileProblem, toFileProblem } from '../../tools/files/problems.ts';
import type { Format } from './passages.ts';

const MAX_FILE_BYTES = 50 * 1024 ** 2;
const MAX_CHARACTERS = 5_000_000;
const MAX_DOCUMENTS = 2000;
const MAX_ENTRIES = 10_000;

/** Exports under these names are often plain text or HTML. */
const OFTEN_TEXT: (Format | undefined)[] = ['xls', 'doc', 'RTF'];
const TEXT_FORMATS: Record<string, Format> = {
  '.md': 'Markdown',
  '.markdown': 'Markdown',
  '.txt': 'text',
  '.rst': 'text',
  '.csv': 'text',
  '.tsv': 'text',
};

const TOO_LARGE = t(
  `is over ${size(MAX_FILE_BYTES)} or ${MAX_CHARACTERS / 1e6} million characters. Split it.`,
  `超过 ${size(MAX_FILE_BYTES)} 或 ${MAX_CHARACTERS / 1e4} 万字，请拆分后再添加。`,
);
const OTHER_KIND = t('is not text, a PDF, an Office file or a mail.', '不是文本、PDF、Office 文件或邮件。');
const BY_NAME_ONLY = t(
  'was skipped for its type. If it is text, add it by name.',
  '因类型不符已跳过。如果是文本，请单独添加。',
);
const LINK = t('is a link, and was not followed.', '是链接，已跳过。');
const TOO_MANY = t(
  'holds too many files, so only some were read. Add its subfolders one by one.',
  '中的文件太多，只读取了一部分。请分别添加它的子文件夹。',
);

export interface FolderEntry {
  path: string;
  state: 'waiting' | 'failed' | 'skipped';
  problem?: Text;
}

export interface FolderListing {
  found: FolderEntry[];
  /** Each folder as it was before it was read. Its stamp changes when an entry comes, goes or is renamed. */
  folders: { path: string; stamp: string | undefined }[];
  isComplete: boolean;
}

/** Changes whenever the file does. Empty if it is no longer there. */
export function stampOf(path: string): string {
  try {
    const { ino, size: bytes, mtimeMs, ctimeMs } = lstatSync(path);
    return `${ino}:${bytes}:${mtimeMs}:${ctimeMs}`;
  } catch (error) {
    const code = errorCode(error) ?? 'unknown';
    return code === 'ENOENT' || code === 'ENOTDIR' ? '' : code;
  }
}

function formatOf(path: string): Format | undefined {
  return formatByName(path) ?? TEXT_FORMATS[extname(path).toLowerCase()];
}

/** Dot files, packages, and the lock files that Office leaves beside an open document. */
function isIgnored(name: string): boolean {
  return name.startsWith('.') || name.startsWith('~$') || name === 'node_modules';
}

function excluded(path: string, state: FolderEntry['state'], why: Text): FolderEntry {
  return { path, state, problem: fileProblem(path, why).text };
}

/** Lists everything below a real path. Links are not followed, and blocked paths are left out without a mention. */
export async function listFolder(
  root: string,
  isBlocked: (path: string) => boolean,
  signal: AbortSignal,
): Promise<FolderListing> {
  const found: FolderEntry[] = [];
  const folders = [root];
  const stamps: FolderListing['folders'] = [];
  const truncated = (): FolderListing => ({
    found: [excluded(root, 'failed', TOO_MANY), ...found],
    folders: stamps,
    isComplete: false,
  });
  let [entries, documents] = [0, 0];
  for (const folder of folders) {
    try {
      if (!isStillReal(folder)) continue;
      stamps.push({ path: folder, stamp: settledStamp(lstatSync(folder)) });
      for await (const entry of await opendir(folder)) {
        signal.throwIfAborted();
        const path = join(folder, entry.name);
        if (++entries > MAX_ENTRIES) return truncated();
        if (isIgnored(entry.name) || isBlocked(path)) continue;
        if (entry.isDirectory()) folders.push(path);
        else if (entry.isSymbolicLink()) found.push(excluded(path, 'skipped', LINK));
        else if (!formatOf(path)) found.push(excluded(path, 'skipped', BY_NAME_ONLY));
        else if (++documents > MAX_DOCUMENTS) return truncated();
        else found.push({ path, state: 'waiting' });
      }
    } catch (error) {
      signal.throwIfAborted();
      found.push({ path: folder, state: 'failed', problem: textOf(toFileProblem(error, folder)) });
    }
  }
  return { found, folders: stamps, isComplete: stamps.length > 0 };
}

function isDocument(format: Format): format is DocumentFormat {
  return format !== 'text' && format !== 'Markdown';
}

/** The whole text of a file, with LF line ends, and what it lacks. Throws a `Problem` that names the file. */
export async function readText(
  path: string,
  signal: AbortSignal,
): Promise<{ text: string; format: Format; unread: Text[] }> {
  const fd = openFile(path);
  try {
    if (fstatSync(fd).size > MAX_FILE_BYTES) throw fileProblem(path, TOO_LARGE);
    const start = readStart(fd, MAX_WHOLE_BYTES);
    // A damaged PDF is reported rather than taken for text. An export named .xls often is text.
    const format =
      documentFormat(path, start) ?? (OFTEN_TEXT.includes(formatByName(path)) ? 'text' : formatOf(path)) ?? 'text';
    const document = isDocument(format) ? await readDocument({ name: path, format, content: fd }, signal) : undefined;
    const pieces = document ? decodeStream(chunksOf(document.text, signal), UTF8) : decoded(path, fd, start, signal);
    let text = '';
    for await (const piece of pieces) {
      text += piece;
      if (text.length > MAX_CHARACTERS) throw fileProblem(path, TOO_LARGE);
    }
    return { text: text.replace(/\r\n?/g, '\n'), format, unread: document?.unread ?? [] };
  } finally {
    closeSync(fd);
  }
}

function decoded(path: string, fd: number, start: Buffer, signal: AbortSignal): AsyncGenerator<string> {
  const encoding = detectEncoding(start);
  if (!encoding) throw fileProblem(path, OTHER_KIND);
  return decodeStream(chunksOf(fd, signal), encoding);
}
