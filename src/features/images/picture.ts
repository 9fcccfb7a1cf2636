// Opens a picture. Its first bytes, size and header are each checked before any pixel is decoded.
// The file name is ignored, since chat apps and browsers save one format under another's extension.
import { closeSync, fstatSync } from 'node:fs';
import sharp, { type Sharp } from 'sharp';
import { documentFormat, isHeic } from '../../documents/formats.ts';
import { openPart } from '../../documents/parts.ts';
import { withoutHeic } from '../../documents/pictures.ts';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { imageFormat } from '../../system/images.ts';
import { openFile, readStart } from '../../tools/files/disk.ts';
import { fileProblem } from '../../tools/files/problems.ts';

const MAX_BYTES = 20 * 1024 ** 2;
/** Room for a phone's 108-megapixel photo, and for a long screenshot. */
const MAX_PIXELS = 120_000_000;
const MAX_SIDE_PIXELS = 30_000;
/** A larger picture is scaled down to this, which is an A4 page at 300 dpi. */
const WORKING_PIXELS = 9_000_000;

const HEAD_BYTES = 1024;

const UNSUPPORTED = t(
  'is not a png, jpg, webp, heic, bmp or tif picture, whatever its name. Other formats are not read or converted: ask for one of these.',
  '的内容不是 png、jpg、webp、heic、bmp 或 tif 图片。其他格式不会读取或转换，请改用以上格式。',
);
const DOCUMENT = t(
  'is a document. read_file names its pictures: pass one as `part`.',
  '是文档。请先用 read_file 查看其中图片的名称，再用 `part` 指定。',
);
const DAMAGED = t('is damaged, and cannot be decoded. Ask for it again.', '已损坏，无法解码。请重新获取。');

export interface Picture {
  /** Upright, on white, and perhaps shrunk. */
  png: Buffer;
  /** The size of the original, after it is turned upright. */
  width: number;
  height: number;
  /** How many pixels of the original make one pixel of `png`. */
  scale: number;
  pages: number;
}

/** Undefined for an unsupported format. */
function formatOf(head: Buffer): string | undefined {
  const start = head.toString('latin1');
  if (/^(II[*+]\0|MM\0[*+])/.test(start)) return 'tiff';
  // The zeros are part of the header's length field. They tell a BMP from a text that starts with "BM".
  if (/^BM.{13}\0{3}.{8}/s.test(start)) return 'bmp';
  const format = imageFormat(head);
  return format === 'gif' ? undefined : format;
}

async function contentOf(path: string, signal: AbortSignal, part?: string): Promise<{ data: Buffer; format: string }> {
  const fd = openFile(path);
  try {
    const whole = { name: path, start: readStart(fd, HEAD_BYTES), size: fstatSync(fd).size, content: fd };
    const { name, start, size, content } = part ? await openPart(whole, part, signal) : whole;
    const format = isHeic(start) ? 'jpeg' : formatOf(start.subarray(0, HEAD_BYTES));
    if (!format) throw fileProblem(name, documentFormat(name, start) ? DOCUMENT : UNSUPPORTED);
    if (size <= MAX_BYTES) {
      const data = typeof content === 'number' ? readStart(content, MAX_BYTES) : content;
      return { data: await withoutHeic(name, data, signal), format };
    }
    throw fileProblem(path, t('is over the limit of 20 MB. Shrink or crop it.', '超过 20 MB 上限，请缩小或裁剪。'));
  } finally {
    closeSync(fd);
  }
}

function checkDimensions(path: string, width: number, height: number, maxPixels: number): void {
  if (width * height <= maxPixels && Math.max(width, height) <= MAX_SIDE_PIXELS) return;
  const [dimensions, megapixels] = [`${width}×${height}`, maxPixels / 1e6];
  throw fileProblem(
    path,
    t(
      `is ${dimensions} pixels, over the limit of ${megapixels} megapixels or ${MAX_SIDE_PIXELS} a side. Shrink or crop it.`,
      `的尺寸为 ${dimensions}，超过上限（${megapixels * 100} 万像素，单边 ${MAX_SIDE_PIXELS}）。请缩小或裁剪。`,
    ),
  );
}

async function fromBmp(path: string, data: Buffer): Promise<Sharp> {
  // A BMP is decoded in JavaScript, at four bytes a pixel, so its limit is lower.
  checkDimensions(path, data.readUInt32LE(18), Math.abs(data.readInt32LE(22)), MAX_PIXELS / 5);
  const { decode } = await import('bmp-ts');
  const { data: pixels, width, height } = decode(data, { toRGBA: true });
  // The fourth byte is mostly padding, which would read as transparent.
  for (let at = 3; at < pixels.length; at += 4) pixels[at] = 255;
  return sharp(pixels, { raw: { width, height: Math.abs(height), channels: 4 } });
}

async function decodePicture(path: string, data: Buffer, format: string): Promise<Picture> {
  sharp.cache(false);
  const image = format === 'bmp' ? await fromBmp(path, data) : sharp(data, { limitInputPixels: false });
  const { autoOrient, pages = 1 } = await image.metadata();
  const { width, height } = autoOrient;
  checkDimensions(path, width, height, MAX_PIXELS);
  const kept = Math.ceil(width * Math.min(1, Math.sqrt(WORKING_PIXELS / (width * height))));
  const png = await image.rotate().resize(kept).flatten({ background: 'white' }).png().toBuffer();
  return { png, width, height, scale: width / kept, pages };
}

/** `part` names a picture inside a document, such as a scanned page. */
export async function openPicture(path: string, signal: AbortSignal, part?: string): Promise<Picture> {
  const { data, format } = await contentOf(path, signal, part);
  return decodePicture(path, data, format).catch((error: unknown) => {
    throw error instanceof Problem ? error : fileProblem(path, DAMAGED);
  });
}
