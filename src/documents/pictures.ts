// Pictures that only a reader can give: an iPhone's photo, and the scanned pages of a document.

import type { Image } from '../system/images.ts';
import { isHeic } from './formats.ts';
import { imageForModel } from './image-for-model.ts';
import { extractParts, type Source } from './index.ts';

/** In one result. Each costs about as much as two pages of text. */
export const MAX_PICTURES = 4;

/** A HEIC photo as a JPEG. Anything else is returned as it is. */
export async function withoutHeic(name: string, data: Buffer, signal: AbortSignal): Promise<Buffer> {
  if (!isHeic(data)) return data;
  const [jpeg = data] = await extractParts({ name, format: 'HEIC', content: data }, ['photo'], signal);
  return jpeg;
}

/** Nothing if `data` is not a picture, or is damaged. */
export async function pictureForModel(data: Buffer, signal: AbortSignal): Promise<Image | undefined> {
  const usual = await withoutHeic('photo', data, signal).catch(() => signal.throwIfAborted());
  return usual ? imageForModel(usual, signal) : undefined;
}

/** These parts as pictures, and a sentence that says which they are, or why they are missing. */
export async function partPictures(
  source: Source,
  parts: string[],
  signal: AbortSignal,
): Promise<{ images?: Image[]; note?: string }> {
  if (parts.length === 0) return {};
  const names = parts.map((part) => `"${part}"`).join(', ');
  const files = await extractParts(source, parts, signal).catch(() => signal.throwIfAborted());
  const images = (await Promise.all((files ?? []).map((file) => imageForModel(file, signal)))).flatMap(
    (image) => image ?? [],
  );
  return images.length === parts.length
    ? { images, note: `Attached as pictures: ${names}.` }
    : { note: `These could not be drawn, so their content is missing: ${names}.` };
}
