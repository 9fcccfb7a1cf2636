import sharp from 'sharp';
import { expect, onTestFinished, test } from 'vitest';
import { imageForModel } from '../../src/documents/image-for-model.ts';
import { downloadAll } from '../../src/gateway/intake/downloads.ts';
import { imageFormat } from '../../src/system/images.ts';

const picture = (width, height) => sharp({ create: { width, height, channels: 3, background: 'teal' } });

async function prepared(image) {
  const { mediaType, base64 } = await imageForModel(await image.toBuffer());
  const { width, height, format } = await sharp(Buffer.from(base64, 'base64')).metadata();
  expect(mediaType).toBe(`image/${format}`);
  return [format, width, height];
}

test.each(['jpeg', 'png', 'webp', 'gif'])('knows %s by its bytes', async (format) => {
  expect(imageFormat(await picture(4, 4).toFormat(format).toBuffer())).toBe(format);
});

test('shrinks a large picture and never enlarges a small one', async () => {
  expect(await prepared(picture(3136, 100).png())).toEqual(['png', 1568, 50]);
  expect(await prepared(picture(8, 4).webp())).toEqual(['jpeg', 8, 4]);
});

test('turns a photo upright', async () => {
  expect(await prepared(picture(8, 4).jpeg().withMetadata({ orientation: 6 }))).toEqual(['jpeg', 4, 8]);
});

test('gives nothing for what is not a sound picture', async () => {
  const cut = (await picture(200, 200).png().toBuffer()).subarray(0, 100);
  for (const data of [cut, Buffer.alloc(0), Buffer.from('<svg/>'), Buffer.from('RIFF0000WAVE')]) {
    expect(await imageForModel(data)).toBeUndefined();
  }
});

test('when its process fails, the picture is not called damaged, and one from a chat is kept', async () => {
  const data = await picture(8, 4).jpeg().toBuffer();
  const { execPath } = process;
  onTestFinished(() => {
    process.execPath = execPath;
  });
  process.execPath = 'false';
  await expect(imageForModel(data)).rejects.toThrow('could not be processed');
  const channel = { download: async () => data };
  const [download] = await downloadAll(channel, [{ kind: 'image', name: 'a.jpg' }], new AbortController().signal);
  expect(download).toMatchObject({ data, image: undefined });
});
