// Bytes to text and back, for every reader of text. jschardet detects and iconv-lite converts. Both load on first use,
// which UTF-8 never causes. What is here besides the call covers inputs that the detector alone gets wrong.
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

/** What may be detected: jschardet's names, and the usual ones. */
const CHARSETS: Record<string, string> = {
  gb18030: 'GBK',
  big5hkscs: 'Big5',
  cp932: 'Shift_JIS',
  euc_jis_2004: 'EUC-JP',
  cp949: 'EUC-KR',
  cp874: 'Windows-874',
  cp1250: 'Windows-1250',
  cp1251: 'Windows-1251',
  cp1252: 'Windows-1252',
  cp1253: 'Windows-1253',
  cp1254: 'Windows-1254',
  cp1255: 'Windows-1255',
  cp1256: 'Windows-1256',
  cp1257: 'Windows-1257',
  'iso8859-2': 'ISO-8859-2',
  'koi8-r': 'KOI8-R',
  cp866: 'IBM866',
};
const BOMS = { 'UTF-8': 'efbbbf', 'UTF-16LE': 'fffe', 'UTF-16BE': 'feff' };
/** A charset is ruled out by one that scores this many times as much. */
const CLEAR_LEAD = 3;
/** Code pages of Latin letters differ in few characters, so their scores are often this close. */
const NEAR_TIE = 1.3;
/** With a lower score, or no more bytes beyond ASCII, the detector's answer rules nothing out. */
const [MIN_SCORE, FEW_BYTES] = [0.05, 32];
/** The score of a charset that does not fit at all. */
const NO_FIT = 0.01;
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

/** Told by the zero half of its ASCII characters. The detector looks for letters, and misreads a table of numbers. */
function unmarkedUtf16(start: Buffer): Encoding | undefined {
  const [little = 0, big = 0] = ['UTF-16LE', 'UTF-16BE'].map((charset) => {
    const text = new TextDecoder(charset).decode(start, { stream: true });
    return /[^\P{Cc}\s]|[\p{Co}\ufffd]/u.test(text) ? 0 : text.replace(/\P{ASCII}/gu, '').length;
  });
  if (Math.max(little, big) <= start.length / 200) return undefined;
  return { charset: little >= big ? 'UTF-16LE' : 'UTF-16BE', bom: false };
}

/** What is beyond ASCII, once, with the words around it. The detector would judge a program by its English alone. */
function sampleOf(bytes: Buffer): Buffer {
  const text = windowOf(bytes).toString('latin1');
  const pieces = new Map([...text.matchAll(PIECE)].map(([piece, run]) => [run, piece]));
  // Without the line ends, a first word such as "BMI" is taken for a file signature, and a last one for cut-off UTF-8.
  return Buffer.from(`\n${[...pieces.values()].join('') || text}\n`, 'latin1');
}

/** A Western word, such as "Größe", can be valid GBK too, but does not start with two accented letters. */
function canBeGbk(sample: Buffer): boolean {
  return (
    /(?<![a-z])[\x81-\xfe]{2}/i.test(sample.toString('latin1')) && !iconv().decode(sample, 'GB18030').includes('\ufffd')
  );
}

/** The detector's answer, unless GBK or Windows-1252, which are the most usual, comes close to it. */
function codePage(sample: Buffer): Encoding | undefined {
  const options = { includeEncodings: Object.keys(CHARSETS), compatNames: false, ignoreThreshold: true };
  const scores = detector().detectAll(sample, options);
  const best = scores[0]?.confidence ?? 0;
  const within = (lead: number): string[] =>
    scores.flatMap(({ encoding, confidence }) => (confidence * lead >= best && CHARSETS[encoding ?? '']) || []);
  const foreign = sample.filter((byte) => byte > 0x7f).length;
  // For two characters, or a few traditional ones, the scores say little, and GBK may get none at all.
  const isGbk = within(CLEAR_LEAD).includes('GBK') || ((best < NO_FIT || foreign <= 4) && canBeGbk(sample));
  const charset = isGbk ? 'GBK' : within(NEAR_TIE).includes('Windows-1252') ? 'Windows-1252' : within(1)[0];
  const isWeak = best < MIN_SCORE || (foreign <= FEW_BYTES && !isGbk);
  const rivals = within(isWeak ? Number.MAX_VALUE : CLEAR_LEAD).filter((each) => each !== charset);
  return charset ? { charset, bom: false, rivals } : undefined;
}

/** The encoding of a content, or of the start of one. Nothing if it is binary. */
export function detectEncoding(bytes: Buffer): Encoding | undefined {
  const start = bytes.subarray(0, START_BYTES);
  const byMark = marked(bytes);
  if (byMark) return decode(start, byMark).includes('\0') ? undefined : byMark;
  // An export can hold a stray NUL. More of them mean UTF-16 or binary data.
  const nuls = start.filter((byte) => byte === 0).length;
  if (nuls <= start.length / 50 && isMostlyUtf8(bytes)) return UTF8;
  return nuls ? unmarkedUtf16(start) : codePage(sampleOf(bytes));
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
  const usual = [...Object.keys(BOMS), ...Object.values(CHARSETS)].find((each) => codecOf(each) === codecOf(label));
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
  if (encoding.charset === 'UTF-8') return isUtf8(bytes) ? encoding : undefined;
  return [...new Set([encoding.charset, forReading(encoding.charset)])]
    .map((charset) => ({ ...encoding, charset }))
    .find((each) => encode(text, each)?.equals(bytes));
}
