// An iPhone's photo. sharp's builds cannot decode its codec.
import { createRequire } from 'node:module';
import sharp from 'sharp';
import type { DocumentFile, Reading } from '../contract.ts';

interface Plane {
  width: number;
  height: number;
  /** Bytes from one row to the next, padding included. */
  stride: number;
  data: Uint8Array;
}

/** What is used of the library, whose own types do not describe these. */
interface Libheif {
  HeifDecoder: new () => { decode(data: Buffer): { handle: unknown; is_primary(): boolean }[] };
  heif_js_decode_image2(handle: unknown, colours: unknown, layout: unknown): Promise<{ channels?: Plane[] }>;
  heif_colorspace: Record<string, unknown>;
  heif_chroma: Record<string, unknown>;
}

const libheif: Libheif = createRequire(import.meta.url)('libheif-js/wasm-bundle');

export async function read(): Promise<Reading> {
  throw new Error('a photo has no text');
}

/** The photo as an upright JPEG. */
export async function extract({ data }: DocumentFile): Promise<Buffer> {
  const photo = new libheif.HeifDecoder().decode(data).find((image) => image.is_primary());
  if (!photo) throw new Error('it holds no photo');
  // The library's `display` copies the pixels, and a photo of 48 megapixels then passes the memory limit.
  const { heif_colorspace_RGB: colours } = libheif.heif_colorspace;
  const { channels } = await libheif.heif_js_decode_image2(
    photo.handle,
    colours,
    libheif.heif_chroma.heif_chroma_interleaved_RGB,
  );
  if (!channels?.[0]) throw new Error('its photo cannot be decoded');
  const { width, height, stride, data: pixels } = channels[0];
  for (let y = 1; y < height; y++) pixels.copyWithin(y * width * 3, y * stride, y * stride + width * 3);
  return sharp(pixels.subarray(0, width * height * 3), { raw: { width, height, channels: 3 } })
    .jpeg({ quality: 90, optimiseCoding: false })
    .toBuffer();
}
