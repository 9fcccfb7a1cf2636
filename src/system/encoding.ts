// Bytes to text and back, for every reader of text. jschardet detects and iconv-lite converts. Both load on first use,
// which UTF-8 never causes.
import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';

export interface Encoding {
  /** A name that iconv-lite knows. ripgrep and `TextDecoder` also know every name that is detected. */
  charset: string;
  bom: boolean;
  /** Other charsets that the detector could not rule out. See `otherReadings`. */
  rivals?: string[];
}

export const UTF8: Encoding = { charset: 'UTF-8', bom: false };

/**
 * What may be detected, by jschardet's names. A few words fit many charsets about equally well, so each score is
 * multiplied by a weight for how usual the charset is. The weights count less as the text gets longer.
 */
const CHARSETS: Record<string, [name: string, weight: number]> = {
  'utf-8': ['UTF-8', 1],
  'utf-16-le': ['UTF-16LE', 1],
  'utf-16-be': ['UTF-16BE', 1],
  gb18030: ['GBK', 3],
  big5hkscs: ['Big5', 1],
  cp932: ['Shift_JIS', 1],
  euc_jis_2004: ['EUC-JP', 0.2],
  cp949: ['EUC-KR', 1],
  cp874: ['Windows-874', 0.5],
  cp1250: ['Windows-1250', 1],
  cp1251: ['Windows-1251', 1],
  cp1252: ['Windows-1252', 1.5],
  cp1253: ['Windows-1253', 0.7],
  cp1254: ['Windows-1254', 1],
  cp1255: ['Windows-1255', 0.7],
  cp1256: ['Windows-1256', 0.7],
  cp1257: ['Windows-1257', 0.8],
  'iso8859-2': ['ISO-8859-2', 0.99],
  'koi8-r': ['KOI8-R', 0.7],
  cp866: ['IBM866', 0.5],
};
const BOMS = { 'UTF-8': 'efbbbf', 'UTF-16LE': 'fffe', 'UTF-16BE': 'feff' };
/** A charset is ruled out by one that scores this many times as much, and at least `MIN_SCORE`. */
const CLEAR_LEAD = 3;
const MIN_SCORE = 0.05;
const GBK_FLOOR = 0.002;
/** With no more bytes beyond ASCII than this, a text is only a few words. */
const FEW_BYTES = 32;
const START_BYTES = 8192;
const WINDOW_BYTES = 16_384;

/** Up to four characters beyond ASCII, whole even if they take two or four bytes each, with the text around them. */
const PIECE = /[^\x80-\xff]{0,20}((?:[\x80-\xff](?:\d[\x80-\xff]\d|.)){1,4})[a-z]{0,12}/gs;

const require = createRequire(import.meta.url);
const iconv = (): typeof import('iconv-lite') => require('iconv-lite');
const detector = (): typeof import('jschardet').chardet => require('jschardet').chardet;

function marked(bytes: Buffer): Encoding | undefined {
  const charset = Object.entries(BOMS).find(([, mark]) => bytes.toString('hex', 0, 3).startsWith(mark))?.[0];
  return charset ? { charset, bom: true } : undefined;
}

/** The bytes from just before the first one beyond ASCII, however late that comes. */
function windowOf(bytes: Buffer): Buffer {
  const start = Math.max(0, bytes.toString('latin1').search(/[\x80-\xff]/) - 20);
  return bytes.subarray(start, start + WINDOW_BYTES);
}

/** A log or a cut-off text is still UTF-8 with a few broken characters, but the detector would rule that out. */
function isMostlyUtf8(bytes: Buffer): boolean {
  if (isUtf8(bytes)) return true;
  const foreign = windowOf(bytes)
    .toString()
    .replace(/\p{ASCII}+/gu, '');
  const valid = foreign.replaceAll('\ufffd', '');
  return Buffer.byteLength(valid) > 4 * (foreign.length - valid.length);
}

/** What is beyond ASCII, with the words before it. Repeats are left out: the detector takes them for noise. */
function sampleOf(bytes: Buffer): Buffer {
  const text = windowOf(bytes).toString('latin1');
  const pieces = new Map<string | undefined, string>();
  for (const [piece, run] of text.matchAll(PIECE)) {
    if (!pieces.has(run)) pieces.set(run, piece);
  }
  // Without the line ends, a first word such as "BMI" is taken for a file signature, and a last one for cut-off UTF-8.
  return Buffer.from(`\n${[...pieces.values()].join('') || text}\n`, 'latin1');
}

/** The encoding of a content, or of the start of one. Nothing if it is binary. */
export function detectEncoding(bytes: Buffer): Encoding | undefined {
  const start = bytes.subarray(0, START_BYTES);
  const byMark = marked(bytes);
  if (byMark) return decode(start, byMark).includes('\0') ? undefined : byMark;
  // An export can hold a stray NUL. More of them mean UTF-16 or binary data.
  const nuls = start.filter((byte) => byte === 0).length;
  if (nuls <= start.length / 50 && isMostlyUtf8(bytes)) return UTF8;
  const sample = nuls ? start : sampleOf(bytes);
  const foreign = sample.filter((byte) => byte > 0x7f).length;
  const shortness = Math.min(1, FEW_BYTES / foreign);
  const scores = new Map(
    detector()
      .detectAll(sample, { includeEncodings: Object.keys(CHARSETS), compatNames: false, ignoreThreshold: true })
      .map(({ encoding, confidence }) => [encoding, confidence]),
  );
  if (scores.has(null)) return undefined;
  // The detector drops GBK for a few traditional or repeated characters, in favour of what fits even worse.
  if (!scores.has('gb18030') && foreign > 1 && !iconv().decode(sample, 'GB18030').includes('\ufffd'))
    scores.set('gb18030', GBK_FLOOR);
  const [best, ...others] = [...scores]
    .flatMap(([encoding, score]) => {
      const [charset, weight = 1] = CHARSETS[encoding ?? ''] ?? [];
      return charset ? { charset, score, rank: score * weight ** shortness } : [];
    })
    .sort((a, b) => b.rank - a.rank);
  if (!best) return undefined;
  const isWeak = best.score < MIN_SCORE || (shortness === 1 && best.charset !== 'GBK');
  const rivals = others.filter(({ score }) => isWeak || best.score < score * CLEAR_LEAD);
  return { charset: best.charset, bom: false, rivals: rivals.map(({ charset }) => charset) };
}

/** The rivals of `encoding` that would read `bytes` as another text. If there are any, the encoding is in doubt. */
export function otherReadings(bytes: Buffer, encoding: Encoding): string[] {
  if (!encoding.rivals?.length) return [];
  const window = windowOf(bytes);
  const text = decode(window, encoding);
  return encoding.rivals.filter((charset) => decode(window, { charset, bom: false }) !== text);
}

/** The encoding for a name such as `gb2312` or `cp1252`, unless `bytes` have a BOM. Nothing for an unknown name. */
export function namedEncoding(name: string, bytes: Buffer = Buffer.alloc(0)): Encoding | undefined {
  const label = name.trim().replace(/[-_]sig$/i, '');
  const codecOf = (charset: string): unknown => iconv().getCodec(charset);
  if (/^(base64|hex)$/i.test(label) || !iconv().encodingExists(label)) return undefined;
  const usual = Object.values(CHARSETS).find(([charset]) => codecOf(charset) === codecOf(label))?.[0];
  const alias = /^utf-?16$/i.test(label) ? 'UTF-16LE' : /^(gb2312|cp936)$/i.test(label) ? 'GBK' : usual;
  const bom = bytes.length === 0 && /^utf-?16$|sig$/i.test(name);
  return marked(bytes) ?? { charset: alias ?? label.toUpperCase(), bom };
}

/** GB18030 reads all of GBK, and files labelled as one are often the other. */
function forReading(charset: string): string {
  return charset === 'GBK' ? 'GB18030' : charset;
}

/** The text without its BOM. */
export function decode(bytes: Buffer, { charset }: Encoding): string {
  return charset === 'UTF-8' ? new TextDecoder().decode(bytes) : iconv().decode(bytes, forReading(charset));
}

/** The text of bytes whose encoding is not known. Nothing if they are binary. */
export function decodeText(bytes: Buffer): string | undefined {
  const encoding = detectEncoding(bytes);
  return encoding && decode(bytes, encoding);
}

export async function* decodeStream(chunks: AsyncIterable<Buffer>, { charset }: Encoding): AsyncGenerator<string> {
  const decoder = iconv().getDecoder(forReading(charset));
  for await (const chunk of chunks) yield decoder.write(chunk);
  yield decoder.end() ?? '';
}

/** Returns nothing if the encoding cannot hold the text. */
export function encode(text: string, { charset, bom }: Encoding): Buffer | undefined {
  if (!text.isWellFormed()) return undefined;
  const whole = bom ? `\ufeff${text}` : text;
  if (charset === 'UTF-8') return Buffer.from(whole);
  const bytes = iconv().encode(whole, charset);
  return iconv().decode(bytes, charset, { stripBOM: false }) === whole ? bytes : undefined;
}

/** The encoding that turns `text` back into exactly `bytes`. A damaged file has none. */
export function exactEncoding(text: string, bytes: Buffer, encoding: Encoding): Encoding | undefined {
  return [...new Set([encoding.charset, forReading(encoding.charset)])]
    .map((charset) => ({ ...encoding, charset }))
    .find((each) => encode(text, each)?.equals(bytes));
}
