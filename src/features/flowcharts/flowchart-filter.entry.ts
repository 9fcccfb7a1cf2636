// The drawing process. It takes DOT on standard input and fonts as arguments, and prints the drawing as JSON.
import { text } from 'node:stream/consumers';
import { messageOf } from '../../i18n/problem.ts';
import { layOut } from './layout.ts';

/** Sharp on a phone's screen, and within what chat apps take as a photo. */
const PIXELS_PER_POINT = 3;
const MAX_SIDE_PIXELS = 4096;

try {
  const layout = await layOut(await text(process.stdin), process.argv.slice(2));
  const scale = Math.min(PIXELS_PER_POINT, MAX_SIDE_PIXELS / Math.max(layout.width, layout.height));
  const { default: sharp } = await import('sharp');
  const png = await sharp(Buffer.from(layout.svg))
    .resize(Math.ceil(layout.width * scale))
    .flatten({ background: 'white' })
    .png()
    .toBuffer();
  process.stdout.write(JSON.stringify({ ...layout, png: png.toString('base64') }));
} catch (error) {
  process.stderr.write(messageOf(error));
  process.exitCode = 1;
}
