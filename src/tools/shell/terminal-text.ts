// Turns the bytes that programs print into text, without a terminal's colours and redraws.
import { isAscii, isUtf8 } from 'node:buffer';
import { decode, detectEncoding, type Encoding, UTF8 } from '../../system/encoding.ts';

const NEW_LINE = 0x0a;
const ESCAPE = 0x1b;
const MAX_ESCAPE_BYTES = 64;

/** Colours and cursor moves, titles and links, the short escapes, and lone control characters. */
const ESCAPES =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it is for
  /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])|[\x01-\x08\x0b\x0c\x0e-\x1f\x7f]/g;

/** With a NUL after each character, a secret would be readable to the model but not be masked. */
const ASCII_IN_UTF16 = /(?:[\t\n\r -~]\0){6,}/g;

/** Signs of a progress bar: a percentage outside a table cell, a rate, or the time left. */
const PROGRESS = /(^|[ ([:])\d{1,3}(\.\d{1,2})? ?%|(B|b|bits|it)\/s\b|\bETA\b|--:--/;
const MAX_PARTS = 20;
const BAR = /[^\p{L}]/gu;

export function terminalText(bytes: Buffer): string {
  const text = decoded(bytes)
    .replace(ASCII_IN_UTF16, (run) => run.replaceAll('\0', ''))
    .replace(ESCAPES, '')
    // Any other NUL stays visible, because it is all that separates the names from `find -print0`.
    .replaceAll('\0', '␀');
  return text.includes('\r')
    ? text
        .split('\n')
        .map((line) => (line.includes('\r') ? withoutRedraws(line) : line))
        .join('\n')
    : text;
}

/** How many bytes can be decoded before more arrive: whole lines, and most of a line longer than `maxLineBytes`. */
export function readableLength(bytes: Buffer, maxLineBytes: number): number {
  const lineStart = bytes.lastIndexOf(NEW_LINE) + 1;
  if (bytes.length - lineStart <= maxLineBytes) return lineStart;
  const lastEscape = bytes.lastIndexOf(ESCAPE);
  if (lastEscape >= bytes.length - MAX_ESCAPE_BYTES) return lastEscape;
  // A character is at most four bytes long, so one of these ends falls between two.
  const ends = [0, 1, 2, 3].map((back) => bytes.length - back);
  const encoding = encodingOf(bytes.subarray(lineStart));
  return ends.find((end) => !decode(bytes.subarray(lineStart, end), encoding).endsWith('\ufffd')) ?? bytes.length;
}

/**
 * A progress bar redraws its line after each carriage return, and only its last state is kept. Any other carriage return
 * is made visible: `awk` or `cut` on a file with CRLF leaves them between the very values that were asked for.
 */
function withoutRedraws(line: string): string {
  const parts = line.split('\r').filter((part) => part.trim());
  const label = (part: string | undefined): string | undefined => part && /^\P{N}*/u.exec(part)?.[0].replace(BAR, '');
  const kept = parts.filter((part, at) => !PROGRESS.test(part) || label(part) !== label(parts[at + 1]));
  // Many parts with no column separators are a counter or a spinner.
  if (kept.length > MAX_PARTS && !/[,;\t]/.test(line))
    kept.splice(1, kept.length - 2, `[${kept.length - 2} redraws left out]`);
  return kept.join('␍');
}

/** NULs may only separate names. Binary output is shown as broken UTF-8, and so is UTF-16, whose lines are not bytes. */
function encodingOf(bytes: Buffer): Encoding {
  const encoding = detectEncoding(
    bytes.includes(0) ? Buffer.from(bytes.toString('latin1').replaceAll('\0', ''), 'latin1') : bytes,
  );
  return encoding && !encoding.bom ? encoding : UTF8;
}

/** Line by line, since one command can print UTF-8 messages around a GBK file. */
function decoded(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  const lines: Buffer[] = [];
  for (let start = 0; start < bytes.length; ) {
    const end = bytes.indexOf(NEW_LINE, start) + 1 || bytes.length;
    lines.push(bytes.subarray(start, end));
    start = end;
  }
  const encoding = encodingOf(Buffer.concat(lines.filter((line) => !isUtf8(line))));
  if (encoding === UTF8) return bytes.toString();
  if (lines.every((line) => isAscii(line) || !isUtf8(line))) return decode(bytes, encoding);
  return lines.map((line) => (isUtf8(line) ? line.toString() : decode(line, encoding))).join('');
}
