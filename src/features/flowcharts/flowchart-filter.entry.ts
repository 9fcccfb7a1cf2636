// A process of its own: DOT on standard input and fonts as arguments, and the drawing as JSON on standard output.
import { text } from 'node:stream/consumers';
import { messageOf } from '../../i18n/problem.ts';
import { layOut } from './layout.ts';

/** Sharp on a phone's screen, and within what chat apps take as a photo. */
const PIXELS_A_POINT = 3;
const LONGEST_SIDE = 4096;

try {
  const layout = await layOut(await text(process.stdin), process.argv.slice(2));
  const scale = Math.min(PIXELS_A_POINT, LONGEST_SIDE / Math.max(layout.width, layout.height));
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
