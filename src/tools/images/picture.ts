// Opens a picture. Its name, size, first bytes and header are each checked before any pixel is decoded.
import { closeSync, fstatSync } from 'node:fs';
import { extname } from 'node:path';
import sharp, { type Sharp } from 'sharp';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { imageFormat } from '../../system/images.ts';
import { openFile, readStart } from '../files/disk.ts';
import { fileProblem } from '../files/problems.ts';

const MOST_BYTES = 20 * 1024 ** 2;
/** Room for a phone's 108-megapixel photo, and for a long screenshot. */
const MOST_PIXELS = 120_000_000;
const LONGEST_SIDE = 30_000;
/** What is kept for reading: an A4 page at 300 dpi. */
const WORKING_PIXELS = 9_000_000;

const FORMATS: Readonly<Record<string, string>> = {
  '.png': 'png',
  '.jpg': 'jpeg',
  '.jpeg': 'jpeg',
  '.webp': 'webp',
  '.bmp': 'bmp',
  '.tif': 'tiff',
  '.tiff': 'tiff',
};
const UNSUPPORTED = t(
  'is not a png, jpg, webp, bmp or tif picture. Other formats are not read or converted: ask for one of these.',
  '不是 png、jpg、webp、bmp 或 tif 图片。其他格式不会读取或转换，请改用以上格式。',
);
const DAMAGED = t('is damaged, and cannot be decoded. Ask for it again.', '已损坏，无法解码。请重新获取。');

export interface Picture {
  /** Upright, on white, and perhaps shrunk. */
  png: Buffer;
  /** Of the upright original. */
  width: number;
  height: number;
  /** Original pixels for each one of `png`. */
  scale: number;
  pages: number;
}

function formatOf(data: Buffer): string | undefined {
  const start = data.toString('latin1', 0, 4);
  if (/^(II[*+]\0|MM\0[*+])/.test(start)) return 'tiff';
  return start.startsWith('BM') && data.length > 26 ? 'bmp' : imageFormat(data);
}

function bytesOf(path: string): Buffer {
  const fd = openFile(path);
  try {
    if (fstatSync(fd).size <= MOST_BYTES) return readStart(fd, MOST_BYTES);
    throw fileProblem(path, t('is over the limit of 20 MB. Shrink or crop it.', '超过 20 MB 上限，请缩小或裁剪。'));
  } finally {
    closeSync(fd);
  }
}

function requireSane(path: string, width: number, height: number, mostPixels: number): void {
  if (width * height <= mostPixels && Math.max(width, height) <= LONGEST_SIDE) return;
  const [claim, most] = [`${width}×${height}`, mostPixels / 1e6];
  throw fileProblem(
    path,
    t(
      `is ${claim} pixels, over the limit of ${most} megapixels or ${LONGEST_SIDE} a side. Shrink or crop it.`,
      `的尺寸为 ${claim}，超过上限（${most * 100} 万像素，单边 ${LONGEST_SIDE}）。请缩小或裁剪。`,
    ),
  );
}

async function fromBmp(path: string, data: Buffer): Promise<Sharp> {
  // It is decoded by JavaScript, four bytes a pixel, so less is allowed.
  requireSane(path, data.readUInt32LE(18), Math.abs(data.readInt32LE(22)), MOST_PIXELS / 5);
  const { decode } = await import('bmp-ts');
  const { data: pixels, width, height } = decode(data, { toRGBA: true });
  // The fourth byte is mostly padding, which would read as transparent.
  for (let at = 3; at < pixels.length; at += 4) pixels[at] = 255;
  return sharp(pixels, { raw: { width, height: Math.abs(height), channels: 4 } });
}

async function decoded(path: string, data: Buffer, format: string): Promise<Picture> {
  sharp.cache(false);
  const image = format === 'bmp' ? await fromBmp(path, data) : sharp(data, { limitInputPixels: false });
  const { autoOrient, pages = 1 } = await image.metadata();
  const { width, height } = autoOrient;
  requireSane(path, width, height, MOST_PIXELS);
  const kept = Math.ceil(width * Math.min(1, Math.sqrt(WORKING_PIXELS / (width * height))));
  const png = await image.rotate().resize(kept).flatten({ background: 'white' }).png().toBuffer();
  return { png, width, height, scale: width / kept, pages };
}

export async function openPicture(path: string): Promise<Picture> {
  const named = FORMATS[extname(path).toLowerCase()];
  if (!named) throw fileProblem(path, UNSUPPORTED);
  const data = bytesOf(path);
  const format = formatOf(data);
  if (!format || format === 'gif') {
    const held = format ? t('a GIF', ' GIF') : t('something else', '其他内容');
    throw fileProblem(path, t(`holds ${held.en}, so it ${UNSUPPORTED.en}`, `实际是${held.zh}，${UNSUPPORTED.zh}`));
  }
  if (format !== named) {
    throw fileProblem(
      path,
      t(
        `holds a ${format} picture, which contradicts its name. Copy it to a name that ends in .${format}.`,
        `实际是 ${format} 图片，与文件名不符。请复制为以 .${format} 结尾的文件。`,
      ),
    );
  }
  return decoded(path, data, format).catch((error: unknown) => {
    throw error instanceof Problem ? error : fileProblem(path, DAMAGED);
  });
}
