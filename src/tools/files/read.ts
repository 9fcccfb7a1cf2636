import { closeSync } from 'node:fs';
import { basename, dirname, extname, parse } from 'node:path';
import { z } from 'zod';
import { documentFormat, isOldOffice } from '../../documents/formats.ts';
import { readDocument } from '../../documents/index.ts';
import { size } from '../../i18n/format.ts';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { decode, decodeStream } from '../../system/encoding.ts';
import { imageForModel, imageFormat } from '../../system/images.ts';
import { tildePath } from '../../system/paths.ts';
import { sharedEnds } from '../../system/shared-ends.ts';
import { type CallContext, defineTool, type Tool, type ToolResult } from '../contract.ts';
import { chunksOf, entryAt, openFile, pathInput, readStart, resolvePath, type Snapshot, snapshotOf } from './disk.ts';
import { pathLine, visibleEntries } from './folders.ts';
import { withLf } from './line-ends.ts';
import { type Page, type Position, pageOf } from './page.ts';
import { fileProblem, MISSING, withFileProblems } from './problems.ts';
import type { SeenFiles } from './seen.ts';
import { encodingFor, encodingInput, encodingNote } from './text-encoding.ts';

const PAGE_LINES = 500;
const MAX_PICTURE_BYTES = 20 * 1024 ** 2;
const OLD_OFFICE =
  ' It is in an old Office format, or has a password. Convert it, or ask for a docx, xlsx or PDF with no password.';

type OpenFile = Snapshot & { path: string; fd: number; encodingName?: string };

/** Whether two names differ only in case, spacing, extension, a suffix or a slip of two letters. */
function isSimilar(wanted: string, name: string): boolean {
  const stem = (value: string): string =>
    parse(value.normalize('NFKC'))
      .name.toLowerCase()
      .replace(/[\s_-]/g, '');
  const [a, b] = [stem(wanted), stem(name)];
  const { head, tail } = sharedEnds(a, b);
  const shorter = Math.min(a.length, b.length);
  const same = head + tail;
  return a === b || (same >= 2 && (head === shorter || Math.max(a.length, b.length) - same <= Math.min(2, same - 1)));
}

async function missing(path: string, context: CallContext): Promise<Problem> {
  const { entries } = await visibleEntries(dirname(path), context).catch(() => ({ entries: [] }));
  const similar = entries
    .map(({ name }) => name)
    .filter((name) => !name.startsWith('.') && isSimilar(basename(path), name))
    .slice(0, 5)
    .join(', ');
  return fileProblem(
    path,
    similar ? t(`does not exist. Similar names: ${similar}`, `不存在。相近的名称：${similar}`) : MISSING,
  );
}

function lineCount(text: string): number {
  let lines = text && !text.endsWith('\n') ? 1 : 0;
  for (let at = text.indexOf('\n'); at !== -1; at = text.indexOf('\n', at + 1)) lines++;
  return lines;
}

/** The page, and in brackets what the model needs to know about it. `totalSize` is the size of the whole. */
function withNotes({ text, next }: Page, start: Position, totalSize: string, note?: string): string {
  if (!text) return start.line * start.column === 1 ? '[The file is empty.]' : `[That is past the end (${totalSize}).]`;
  const notes = note ? [note] : [];
  if (next?.line === start.line) {
    notes.push(`This line goes on (file: ${totalSize}). Continue with offset ${next.line}, column ${next.column}.`);
  } else if (next) {
    notes.push(`Lines ${start.line}-${next.line - 1} (file: ${totalSize}). Continue with offset ${next.line}.`);
  }
  return notes.length > 0 ? `${text}\n[${notes.join(' ')}]` : text;
}

async function pictureResult(file: OpenFile): Promise<ToolResult> {
  const name = `${file.path} (${size(file.size)})`;
  if (file.size > MAX_PICTURE_BYTES)
    return { text: `${name} is a picture over ${size(MAX_PICTURE_BYTES)}. Shrink it first.` };
  const image = await imageForModel(readStart(file.fd, MAX_PICTURE_BYTES));
  return image ? { text: `Picture: ${name}`, images: [image] } : { text: `${name} is a damaged picture.` };
}

async function contentOf(file: OpenFile, start: Position, limit: number, signal: AbortSignal): Promise<ToolResult> {
  const { path, fd, bytes } = file;
  if (imageFormat(bytes)) return pictureResult(file);
  const format = documentFormat(path, bytes);
  if (format) {
    const { text, notes } = await readDocument({ name: path, format, content: fd }, signal);
    const page = withNotes(await pageOf([text.toString()], start, limit), start, `${format}, ${size(file.size)}`);
    return { text: start.line === 1 && notes.length > 0 ? `${page}\n[${notes.join(' ')}]` : page };
  }
  const encoding = encodingFor(bytes, file.encodingName);
  if (!encoding) {
    const kind = extname(path) ? `binary ${extname(path)} file` : 'binary file';
    const advice = isOldOffice(path, bytes) ? OLD_OFFICE : ' If it is text, pass its `encoding`.';
    return { text: `${path} is a ${kind} of ${size(file.size)}, and cannot be shown as text.${advice}` };
  }
  const text = file.whole ? withLf(decode(bytes, encoding)) : undefined;
  const page = await pageOf(text === undefined ? decodeStream(chunksOf(fd, signal), encoding) : [text], start, limit);
  const totalSize = text === undefined ? size(file.size) : `${lineCount(text)} lines`;
  return { text: withNotes(page, start, totalSize, encodingNote(bytes, encoding, file.encodingName)) };
}

/** A damaged document still counts as seen, or it could never be replaced once it had changed. */
function unreadable(error: unknown): ToolResult {
  if (error instanceof Problem) return { text: error.message, failed: true };
  throw error;
}

export function readFileTool(seen: SeenFiles): Tool {
  return defineTool({
    name: 'read_file',
    description: `Read text, PDF, docx, xlsx or a picture, ${PAGE_LINES} lines at a time. offset is the first line (from 1); column continues a very long line.`,
    input: z.object({
      path: pathInput,
      offset: z.number().min(0).optional(),
      limit: z.number().min(1).optional(),
      column: z.number().min(0).optional(),
      encoding: encodingInput,
    }),
    listed: true,
    editable: 'path',
    plan(input, context) {
      const path = resolvePath(input.path, context);
      const start = { line: Math.floor(input.offset ?? 1) || 1, column: Math.floor(input.column ?? 1) || 1 };
      const read = async (signal: AbortSignal): Promise<ToolResult> => {
        if (!entryAt(path)) throw await missing(path, context);
        const fd = openFile(path);
        try {
          const file = { ...snapshotOf(fd), path, fd, encodingName: input.encoding };
          const result = await contentOf(file, start, input.limit ?? PAGE_LINES, signal).catch(unreadable);
          return { ...result, commit: () => seen.note(context.callerId, path, file.version) };
        } finally {
          closeSync(fd);
        }
      };
      return {
        title: t('Read a file', '读取文件'),
        subject: tildePath(path),
        effects: [{ kind: 'read', path }],
        preview: () => ({ lines: [pathLine(path)] }),
        run: (signal) => withFileProblems(path, () => read(signal)),
      };
    },
  });
}
