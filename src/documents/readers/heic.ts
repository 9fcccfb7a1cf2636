// An iPhone's photo. sharp's builds cannot decode its codec.
import decode from 'heic-decode';
import sharp from 'sharp';
import type { DocumentFile, Reading } from '../contract.ts';

export async function read(): Promise<Reading> {
  throw new Error('a photo has no text');
}

/** The photo as an upright JPEG. */
export async function extract({ data }: DocumentFile): Promise<Buffer> {
  const { width, height, data: pixels } = await decode({ buffer: data });
  return sharp(pixels, { raw: { width, height, channels: 4 } })
    .flatten({ background: 'white' })
    .jpeg({ quality: 90 })
    .toBuffer();
}
