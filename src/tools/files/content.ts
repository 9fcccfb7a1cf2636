// One page of a file, as the model is given it: a picture, a document or a text.
import { extname } from 'node:path';
import { type DocumentFormat, documentFormat, isHeic, isOldSlides } from '../../documents/formats.ts';
import { imageForModel } from '../../documents/image-for-model.ts';
import { readDocument } from '../../documents/index.ts';
import type { FileContent } from '../../documents/parts.ts';
import { MAX_PICTURES, partPictures, withoutHeic } from '../../documents/pictures.ts';
import { clipped, size } from '../../i18n/format.ts';
import { decode, decodeStream, UTF8 } from '../../system/encoding.ts';
import { imageFormat } from '../../system/images.ts';
import type { ToolResult } from '../contract.ts';
import { chunksOf, MAX_WHOLE_BYTES, readStart } from './disk.ts';
import { withLf } from './line-ends.ts';
import { MAX_PAGE_LENGTH, type Page, type Position, pageOf } from './page.ts';
import { encodingFor, encodingNote } from './text-encoding.ts';

const MAX_PICTURE_BYTES = 20 * 1024 ** 2;
const MAX_NOTES_LENGTH = 8000;
const OLD_SLIDES =
  " It is in PowerPoint's old format, or has a password. Convert it, or ask for a pptx or PDF with no password.";

export interface PageRequest {
  start: Position;
  limit: number;
  encoding?: string;
}

function lineCount(text: string): number {
  let lines = text && !text.endsWith('\n') ? 1 : 0;
  for (let at = text.indexOf('\n'); at !== -1; at = text.indexOf('\n', at + 1)) lines++;
  return lines;
}

/** The page, and in brackets what the model needs to know about it. `totalSize` is the size of the whole. */
function withNotes({ text, next }: Page, start: Position, totalSize: string, given: (string | undefined)[]): string {
  if (!text && start.line * start.column > 1) return `[That is past the end (${totalSize}).]`;
  const notes = [text ? '' : 'The file is empty.', ...given].filter(Boolean);
  if (next?.line === start.line) {
    notes.push(`This line goes on (file: ${totalSize}). Continue with offset ${next.line}, column ${next.column}.`);
  } else if (next) {
    notes.push(`Lines ${start.line}-${next.line - 1} (file: ${totalSize}). Continue with offset ${next.line}.`);
  }
  return notes.length > 0 ? `${text && `${text}\n`}[${notes.join(' ')}]` : text;
}

async function pictureResult({ name, content, size: bytes }: FileContent, signal: AbortSignal): Promise<ToolResult> {
  const label = `${name} (${size(bytes)})`;
  if (bytes > MAX_PICTURE_BYTES)
    return { text: `${label} is a picture over ${size(MAX_PICTURE_BYTES)}. Shrink it first.` };
  const data = typeof content === 'number' ? readStart(content, bytes) : content;
  const image = await imageForModel(await withoutHeic(name, data, signal), signal);
  return image ? { text: `Picture: ${label}`, images: [image] } : { text: `${label} is a damaged picture.` };
}

async function documentResult(
  file: FileContent,
  format: DocumentFormat,
  { start, limit }: PageRequest,
  signal: AbortSignal,
): Promise<ToolResult> {
  const source = { name: file.name, format, content: file.content };
  const document = await readDocument(source, signal);
  // Within a part, lines count from the part's start.
  const [first, last] = file.lines ?? [1, Number.POSITIVE_INFINITY];
  const from = first + start.line - 1;
  const isFirstPage = start.line === 1 && start.column === 1 && !file.lines;
  const about = isFirstPage ? clipped(document.notes.join(' '), MAX_NOTES_LENGTH) : '';
  const ahead = document.pictures.filter(({ line }) => line >= from);
  const end = Math.min(
    from + limit,
    last + 1,
    Math.max(from + 1, ahead[MAX_PICTURES]?.line ?? Number.POSITIVE_INFINITY),
  );
  const pieces = decodeStream(chunksOf(document.text, signal), UTF8);
  const { text, next } = await pageOf(pieces, { ...start, line: from }, end - from, MAX_PAGE_LENGTH - about.length);
  const shown = ahead.filter(({ line }) => line < (next?.line ?? end)).slice(0, MAX_PICTURES);
  const { images, note } = await partPictures(
    source,
    shown.map(({ part }) => part),
    signal,
  );
  const page = { text, next: next && next.line <= last ? { ...next, line: next.line - first + 1 } : undefined };
  const totalSize = file.lines ? `this part has ${last - first + 1} lines` : `${format}, ${size(file.size)}`;
  return { text: withNotes(page, start, totalSize, [about, note]), images };
}

async function textResult(file: FileContent, request: PageRequest, signal: AbortSignal): Promise<ToolResult> {
  const { name, content } = file;
  const bytes = file.start.subarray(0, MAX_WHOLE_BYTES);
  const encoding = encodingFor(bytes, request.encoding);
  if (!encoding) {
    const kind = extname(name) ? `binary ${extname(name)} file` : 'binary file';
    const advice = isOldSlides(name, bytes) ? OLD_SLIDES : ' If it is text, pass its `encoding`.';
    return { text: `${name} is a ${kind} of ${size(file.size)}, and cannot be shown as text.${advice}` };
  }
  const text = file.size <= MAX_WHOLE_BYTES ? withLf(decode(bytes, encoding)) : undefined;
  const pieces = text === undefined ? decodeStream(chunksOf(content, signal), encoding) : [text];
  const page = await pageOf(pieces, request.start, request.limit);
  const totalSize = text === undefined ? size(file.size) : `${lineCount(text)} lines`;
  return { text: withNotes(page, request.start, totalSize, [encodingNote(bytes, encoding, request.encoding)]) };
}

export function contentOf(file: FileContent, request: PageRequest, signal: AbortSignal): Promise<ToolResult> {
  if (imageFormat(file.start) || isHeic(file.start)) return pictureResult(file, signal);
  const format = documentFormat(file.name, file.start);
  return format ? documentResult(file, format, request, signal) : textResult(file, request, signal);
}
