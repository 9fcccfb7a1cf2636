// What the pictures and shapes of a Word 97-2003 file say about themselves. They are OfficeArt records, as in [MS-ODRAW].
import { sign } from '../office/story.ts';

const RECORD = { shape: 0xf00a, options: 0xf00b };
const OPTION = { wordArt: 0xc0, picture: 0x104, description: 0x381 };
const HEADER_BYTES = 8;
const OPTION_BYTES = 6;

export interface Shape {
  isPicture?: boolean;
  description?: string;
  wordArt?: string;
}

/** Each option has a number. For a text, that is its length, and the texts follow the options. */
function shapeFrom(options: Buffer, count: number): Shape {
  const texts = new Map<number, string>();
  for (
    let at = 0, next = count * OPTION_BYTES;
    at < count * OPTION_BYTES && at + OPTION_BYTES <= options.length;
    at += OPTION_BYTES
  ) {
    const id = options.readUInt16LE(at);
    const end = next + (id & 0x8000 ? options.readUInt32LE(at + 2) : 0);
    texts.set(id & 0x3fff, options.toString('utf16le', next, end).replaceAll('\0', ''));
    next = end;
  }
  return {
    isPicture: texts.has(OPTION.picture),
    description: texts.get(OPTION.description),
    wordArt: texts.get(OPTION.wordArt),
  };
}

/** The shapes among `records` and inside them, by id. */
export function shapesIn(records: Buffer, shapes = new Map<number, Shape>()): Map<number, Shape> {
  for (let at = 0, id = 0; at + HEADER_BYTES <= records.length; ) {
    // One byte before each drawing says whether it belongs to the body or to the headers.
    if (records.readUInt8(at) <= 1 && records.readUInt16LE(at + 3) === 0xf002) at++;
    const [form, type, length] = [records.readUInt16LE(at), records.readUInt16LE(at + 2), records.readUInt32LE(at + 4)];
    const body = records.subarray(at + HEADER_BYTES, at + HEADER_BYTES + length);
    if ((form & 0xf) === 0xf) shapesIn(body, shapes);
    else if (type === RECORD.shape) id = body.readUInt32LE(0);
    else if (type === RECORD.options) shapes.set(id, shapeFrom(body, form >> 4));
    at += HEADER_BYTES + length;
  }
  return shapes;
}

export function shapeSign({ isPicture, description, wordArt }: Shape = {}): string {
  return wordArt ? sign('Watermark or WordArt', wordArt) : sign(isPicture ? 'Picture' : 'Drawing', description);
}
