import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { encode } from 'bmp-ts';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { openPicture } from '../../../src/features/images/picture.ts';
import { scratchFolder } from '../../support/util.ts';

const red = (width = 40, height = 30) => sharp({ create: { width, height, channels: 3, background: 'red' } });
const redBmp = () =>
  encode({ data: Buffer.alloc(40 * 30 * 4, Buffer.from([0, 0, 0, 255])), width: 40, height: 30, bitPP: 24 }).data;

async function opened(name, content) {
  const path = join(scratchFolder(), name);
  writeFileSync(path, await content);
  return openPicture(path, new AbortController().signal);
}

test.each(['png', 'jpg', 'webp', 'bmp', 'tif'])('opens a %s in its colours', async (format) => {
  const picture = await opened(
    `a.${format.toUpperCase()}`,
    format === 'bmp' ? redBmp() : red().toFormat(format).toBuffer(),
  );
  expect(picture).toMatchObject({ width: 40, height: 30, scale: 1 });
  const [r, g, b] = await sharp(picture.png).raw().toBuffer();
  expect([r > 240, g < 15, b < 15]).toEqual([true, true, true]);
});

test.each(['saved.png', 'saved.jfif', 'saved'])('opens a JPEG that is named %s', async (name) => {
  expect(await opened(name, red().jpeg().toBuffer())).toMatchObject({ width: 40, height: 30 });
});

test('a large sideways photo is turned upright and shrunk, and its true size is kept', async () => {
  const picture = await opened('a.jpg', red(8000, 4500).withMetadata({ orientation: 6 }).jpeg().toBuffer());
  expect(picture).toMatchObject({ width: 4500, height: 8000, scale: 2 });
  expect(await sharp(picture.png).metadata()).toMatchObject({ width: 2250, height: 4000 });
});

function hugeBmp() {
  const data = redBmp();
  data.writeInt32LE(20_000, 18);
  data.writeInt32LE(-20_000, 22);
  return data;
}

async function hugeJpeg() {
  const data = await red().jpeg().toBuffer();
  data.writeUInt32BE(0xea60ea60, data.indexOf(Buffer.from([0xff, 0xc0])) + 5);
  return data;
}

test.each([
  ['a.gif', () => red().gif().toBuffer(), 'is not a png, jpg, webp, heic, bmp or tif'],
  ['gif.png', () => red().gif().toBuffer(), 'is not a png'],
  ['svg.png', () => '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>', 'is not a png'],
  ['empty.png', () => '', 'is not a png'],
  ['cars.bmp', () => 'BMW, Audi and some other makes of car', 'is not a png'],
  ['big.png', async () => Buffer.concat([await red().png().toBuffer()], 21 * 1024 ** 2), 'over the limit of 20 MB'],
  ['huge.bmp', hugeBmp, 'is 20000×20000 pixels'],
  ['huge.jpg', hugeJpeg, 'is 60000×60000 pixels'],
  ['half.png', async () => (await red().png().toBuffer()).subarray(0, 70), 'is damaged'],
  ['half.bmp', () => redBmp().subarray(0, 200), 'is damaged'],
])('refuses %s', async (name, content, why) => {
  await expect(opened(name, content())).rejects.toThrow(why);
});
