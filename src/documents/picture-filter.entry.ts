// The process that fits a picture for a model. It takes the picture on standard input, and prints a `png` or a `jpeg`.
// For a damaged picture it prints nothing.
import { buffer } from 'node:stream/consumers';
import sharp from 'sharp';

/** Large enough for a screenshot's text, and within every model's limit however many there are. */
const MAX_SIDE_PIXELS = 1568;

const fitted = sharp(await buffer(process.stdin))
  .rotate()
  .resize(MAX_SIDE_PIXELS, MAX_SIDE_PIXELS, { fit: 'inside', withoutEnlargement: true });
const encoded =
  process.argv[2] === 'png' ? fitted.png() : fitted.flatten({ background: 'white' }).jpeg({ quality: 85 });
process.stdout.write(await encoded.toBuffer().catch(() => ''));
