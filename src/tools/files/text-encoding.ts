// The `encoding` that a file tool's call may name, and what the tools say about an encoding that was only detected.
import { isAscii, isUtf8 } from 'node:buffer';
import { z } from 'zod';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { detectEncoding, type Encoding, namedEncoding, otherReadings } from '../../system/encoding.ts';
import { MAX_WHOLE_BYTES } from './disk.ts';
import { fileProblem } from './problems.ts';

const RIVALS_NAMED = 3;

export const encodingInput = z.string().optional();

export function requireEncoding(name: string, bytes?: Buffer): Encoding {
  const encoding = namedEncoding(name, bytes);
  if (encoding) return encoding;
  throw new Problem(
    t(
      `"${name}" is not a known encoding. Use a name such as UTF-8, GBK, Big5, Shift_JIS or Windows-1252.`,
      `无法识别编码“${name}”。请使用 UTF-8、GBK、Big5、Shift_JIS、Windows-1252 这样的名称。`,
    ),
  );
}

/** The encoding that the call names, or else the detected one. Nothing for binary content. */
export function encodingFor(bytes: Buffer, name: string | undefined): Encoding | undefined {
  return name ? requireEncoding(name, bytes) : detectEncoding(bytes);
}

/** What a reader is told. ASCII reads the same in all that is detected, so it needs no name. */
export function encodingNote(bytes: Buffer, encoding: Encoding, name: string | undefined): string | undefined {
  const rivals = otherReadings(bytes, encoding).slice(0, RIVALS_NAMED);
  if (rivals.length > 0)
    return `Encoding: ${encoding.charset}, a guess. If it reads wrong, try \`encoding\` ${rivals.join(', ')}. To change the file, pass the right \`encoding\`.`;
  // The start of a larger file can end in the middle of a character.
  if (encoding.charset === 'UTF-8' && bytes.length < MAX_WHOLE_BYTES && !isUtf8(bytes))
    return 'Encoding: UTF-8, with some bytes that are not valid in it and show as \ufffd.';
  return name || encoding.charset !== 'UTF-8' || !isAscii(bytes) ? `Encoding: ${encoding.charset}.` : undefined;
}

/** Throws if the detector was not sure how to read one of `contents`, which are a file before and after a change. */
export function requireNoDoubt(path: string, encoding: Encoding, contents: Buffer[]): void {
  const rivals = [...new Set(contents.flatMap((bytes) => otherReadings(bytes, encoding)))].slice(0, RIVALS_NAMED);
  if (rivals.length === 0) return;
  throw fileProblem(
    path,
    t(
      `was not changed, because its encoding is in doubt: probably ${encoding.charset}, but perhaps ${rivals.join(', ')}. Check with read_file which one reads right, and pass that as \`encoding\`.`,
      `的编码无法确定，因此未做修改：可能是 ${encoding.charset}，也可能是 ${rivals.join('、')}。请先用 read_file 确认哪种编码读出来是对的，再用 \`encoding\` 指定。`,
    ),
  );
}

/** An edit in another encoding would leave a UTF-8 file with two. */
export function requireNoMixing(path: string, bytes: Buffer, { charset }: Encoding): void {
  if (charset === 'UTF-8' || charset.startsWith('UTF-16') || isAscii(bytes) || !isUtf8(bytes)) return;
  throw fileProblem(
    path,
    t(
      `is in UTF-8, not ${charset}. Leave \`encoding\` out, or convert the file with write_file.`,
      `的编码是 UTF-8，不是 ${charset}。请去掉 \`encoding\`，或用 write_file 转换编码。`,
    ),
  );
}
