// A file's name need not be UTF-8: an archive from Windows leaves GBK names. Such a path is kept as a string in which
// a private-use character stands for each byte that is not ASCII.
import { isUtf8 } from 'node:buffer';

const FIRST = 0x10fe00;
const STAND_IN = /([\u{10fe80}-\u{10feff}])/u;

/** A name that holds one of those characters itself is kept as bytes too, or it would come back as another name. */
function isPlain(bytes: Buffer): boolean {
  return isUtf8(bytes) && !isRawPath(bytes.toString());
}

export function pathFromBytes(bytes: Buffer): string {
  if (isPlain(bytes)) return bytes.toString();
  const nameOf = (name: string): string =>
    isPlain(Buffer.from(name, 'latin1'))
      ? Buffer.from(name, 'latin1').toString()
      : name.replace(/[\x80-\xff]/g, (byte) => String.fromCodePoint(FIRST + byte.charCodeAt(0)));
  return bytes.toString('latin1').split('/').map(nameOf).join('/');
}

export function isRawPath(path: string): boolean {
  return STAND_IN.test(path);
}

/** The form to give to `node:fs`. */
export function fsPath(path: string): string | Buffer {
  if (!isRawPath(path)) return path;
  const bytesOf = (part: string, index: number): Buffer =>
    index % 2 === 0 ? Buffer.from(part) : Buffer.of((part.codePointAt(0) ?? 0) - FIRST);
  return Buffer.concat(path.split(STAND_IN).map(bytesOf));
}

/** The form to show to a person. */
export function shownPath(path: string): string {
  return fsPath(path).toString();
}
