import { isUtf8 } from 'node:buffer';

export type Charset = 'UTF-8' | 'UTF-16LE' | 'UTF-16BE' | 'GBK' | 'GB18030' | 'Windows-1252';

export interface Encoding {
  charset: Charset;
  bom: boolean;
}

export const UTF8: Encoding = { charset: 'UTF-8', bom: false };

const BOMS: [Charset, string][] = [
  ['UTF-8', 'efbbbf'],
  ['UTF-16LE', 'fffe'],
  ['UTF-16BE', 'feff'],
];
const SAMPLE_BYTES = 8192;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters that text does not hold
const CONTROL = /[\0-\x06\x0e-\x19\x1c-\x1f]/g;

function count(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}

/** Decodes a sample, which may end in the middle of a character. */
function sampled(sample: Buffer, charset: Charset): string {
  return new TextDecoder(charset).decode(sample, { stream: true });
}

/** Without a BOM, UTF-16 is recognised by the zero byte in each of its spaces, line ends and Latin letters. */
function unmarkedUtf16(sample: Buffer): Charset | undefined {
  const [little = 0, big = 0] = (['UTF-16LE', 'UTF-16BE'] as const).map((charset) => {
    const text = sampled(sample, charset);
    return count(text, CONTROL) || /[\p{Co}\ufffd]/u.test(text) ? 0 : count(text, /[\t\n\r -~]/g);
  });
  if (Math.max(little, big) <= sample.length / 200) return undefined;
  return little >= big ? 'UTF-16LE' : 'UTF-16BE';
}

/** For bytes that are not valid UTF-8. The sample starts at the first byte beyond ASCII, wherever that is. */
function likeliestCharset(bytes: Buffer): Charset {
  const start = bytes.findIndex((byte) => byte > 0x7f);
  const sample = bytes.subarray(start, start + 8 * SAMPLE_BYTES);
  const asUtf8 = sampled(sample, 'UTF-8');
  const foreign = count(asUtf8, /\P{ASCII}/gu);
  if (foreign > 0 && count(asUtf8, /\ufffd/g) * 5 <= foreign) return 'UTF-8';
  // An accented letter and its neighbour can pass for GBK, but Chinese has its high bytes in runs.
  const raw = sample.toString('latin1');
  const inRuns = count(raw, /[\x81-\xfe]{2}/g) * 4 >= count(raw, /[\x80-\xff]/g);
  const asGbk = sampled(sample, 'GB18030');
  return inRuns && count(asGbk, /\ufffd/g) * 10 <= count(asGbk, /\P{ASCII}/gu) ? 'GBK' : 'Windows-1252';
}

/** Detects the encoding from a file's content, or the start of it. Returns `undefined` for a binary file. */
export function detectEncoding(bytes: Buffer): Encoding | undefined {
  const marked = BOMS.find(([, mark]) => bytes.toString('hex', 0, 3).startsWith(mark))?.[0];
  const sample = bytes.subarray(0, SAMPLE_BYTES);
  if (marked) return sampled(sample, marked).includes('\0') ? undefined : { charset: marked, bom: true };
  const controls = count(sample.toString('latin1'), CONTROL);
  // Exports and logs can hold a stray NUL and still be text.
  if (isUtf8(bytes) && (controls <= sample.length / 50 || !sample.includes(0))) return UTF8;
  if (sample.includes(0)) {
    const charset = bytes.length % 2 === 0 ? unmarkedUtf16(sample) : undefined;
    return charset && { charset, bom: false };
  }
  if (controls > sample.length / 20) return undefined;
  return { charset: likeliestCharset(bytes), bom: false };
}

async function iconv(): Promise<typeof import('iconv-lite')> {
  return (await import('iconv-lite')).default;
}

/** GB18030 reads all of GBK, and files labelled as one are often the other. */
function forReading(charset: Charset): Charset {
  return charset === 'GBK' ? 'GB18030' : charset;
}

/** The text without its BOM. */
export async function decode(bytes: Buffer, { charset }: Encoding): Promise<string> {
  return charset === 'UTF-8' ? new TextDecoder().decode(bytes) : (await iconv()).decode(bytes, forReading(charset));
}

export async function* decodeStream(chunks: AsyncIterable<Buffer>, { charset }: Encoding): AsyncGenerator<string> {
  const decoder = (await iconv()).getDecoder(forReading(charset));
  for await (const chunk of chunks) yield decoder.write(chunk);
  yield decoder.end() ?? '';
}

/** Returns nothing if the encoding cannot hold the text. */
export async function encode(text: string, { charset, bom }: Encoding): Promise<Buffer | undefined> {
  if (!text.isWellFormed()) return undefined;
  const marked = bom ? `\ufeff${text}` : text;
  if (charset === 'UTF-8') return Buffer.from(marked);
  const library = await iconv();
  const bytes = library.encode(marked, charset);
  return library.decode(bytes, charset, { stripBOM: false }) === marked ? bytes : undefined;
}

/** The encoding that turns `text` back into exactly `bytes`. A damaged file has none. */
export async function exactEncoding(text: string, bytes: Buffer, detected: Encoding): Promise<Encoding | undefined> {
  for (const charset of new Set([detected.charset, forReading(detected.charset)])) {
    const encoding = { ...detected, charset };
    if ((await encode(text, encoding))?.equals(bytes)) return encoding;
  }
  return undefined;
}
