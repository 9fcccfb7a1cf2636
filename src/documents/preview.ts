// The start of any file, as text and pictures, for where there is no paging.
import { clipped } from '../i18n/format.ts';
import { decodeText } from '../system/encoding.ts';
import type { Image } from '../system/images.ts';
import type { DocumentFile } from './contract.ts';
import { documentFormat, isHeic } from './formats.ts';
import { imageForModel } from './image-for-model.ts';
import { extractParts, readDocument } from './index.ts';

const MAX_PICTURES = 3;
const TIMEOUT_MS = 60_000;
/** No encoding needs more for one UTF-16 unit. */
const MAX_BYTES_PER_UNIT = 4;

export interface Preview {
  /** Empty, with no images, if the file is not of a kind that can be read. */
  text: string;
  isCut: boolean;
  images: Image[];
  /** The text comes from a document, and not from a text file. */
  isDocument: boolean;
}

/** Cut at a line end where there is one, because a character that is cut in half would hide the encoding. */
function headOf(data: Buffer, length: number): Buffer {
  const head = data.subarray(0, length * MAX_BYTES_PER_UNIT);
  if (head.length === data.length) return data;
  const end = head.lastIndexOf('\n') + 1 || head.length;
  return head.subarray(0, data[end] === 0 ? end + 1 : end);
}

/** Throws a `Problem` that names the file if a document cannot be read. */
export async function previewOf({ name, data }: DocumentFile, maxLength: number): Promise<Preview> {
  const picture = await imageForModel(data);
  if (picture) return { text: '', isCut: false, images: [picture], isDocument: false };
  const format = isHeic(data) ? 'HEIC' : documentFormat(name, data);
  if (!format) {
    const head = headOf(data, maxLength);
    const text = decodeText(head) ?? '';
    const isCut = text.length > maxLength || (!!text && head.length < data.length);
    return { text: clipped(text, maxLength), isCut, images: [], isDocument: false };
  }
  const [source, signal] = [{ name, format, content: data }, AbortSignal.timeout(TIMEOUT_MS)];
  const document = await readDocument(source, signal);
  const text = document.text.toString('utf8', 0, maxLength * MAX_BYTES_PER_UNIT);
  const names = document.pictures.slice(0, MAX_PICTURES).map(({ part }) => part);
  const images = await Promise.all(
    (await extractParts(source, names, signal)).map((file) => imageForModel(file, signal)),
  );
  return {
    text: clipped(text, maxLength),
    isCut: text.length > maxLength || document.pictures.length > MAX_PICTURES,
    images: images.filter((image) => !!image),
    isDocument: true,
  };
}
