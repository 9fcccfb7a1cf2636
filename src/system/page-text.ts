// The text of what a web server sent.
import { isUtf8 } from 'node:buffer';
import { decode, detectEncoding } from './encoding.ts';

interface Page {
  /** The Content-Type header. */
  type: string;
  body: Buffer;
}

/** Declarations are looked for in this much of a page's start. */
export const HEAD_BYTES = 4096;
const LATIN = { charset: 'Windows-1252', bom: false };

function headOf({ body }: Page): string {
  return body.toString('latin1', 0, HEAD_BYTES);
}

export function isHtml(response: Page): boolean {
  return response.type ? /html/i.test(response.type) : /<(!doctype html|html|body)[\s>]/i.test(headOf(response));
}

/** Decodes by the BOM, the header, the page's own declaration, and last by detection. Undefined for binary data. */
export function pageText(response: Page): string | undefined {
  const { body, type } = response;
  const detected = detectEncoding(body);
  const own = isHtml(response) || /xml/i.test(type) ? headOf(response) : '';
  const labels = [
    /charset=["']?([\w-]+)/i.exec(type)?.[1],
    /<(?:meta[^>]+charset|\?xml[^>]+encoding) ?= ?["']?([\w-]+)/i.exec(own)?.[1],
  ];
  const declared = labels.flatMap((label) => encodingNamed(label) ?? []);
  // Labels are often wrong.
  // Other charsets are rarely valid UTF-8, and servers say Latin-1 or UTF-8 when they do not know.
  const plainlyUtf8 = isUtf8(body) && !declared.some((name) => /^(utf-16|iso-2022)/.test(name));
  const trusted = declared.find((name) => name !== 'utf-8' && name !== 'windows-1252');
  if (trusted && !plainlyUtf8 && !detected?.bom) return new TextDecoder(trusted).decode(body);
  const isLatin =
    declared.includes('windows-1252') && detected?.charset !== 'GBK' && detected?.rivals?.includes(LATIN.charset);
  return detected && decode(body, isLatin ? LATIN : detected);
}

function encodingNamed(label: string | undefined): string | undefined {
  try {
    return label && new TextDecoder(label).encoding.replace('gbk', 'gb18030');
  } catch {
    return undefined;
  }
}
