// Turns what a server sent into something that a model can read.
import { isUtf8 } from 'node:buffer';
import { STATUS_CODES } from 'node:http';
import { clipped, size } from '../../i18n/format.ts';
import { imageForModel, imageFormat } from '../../system/images.ts';
import type { ToolResult } from '../../tools/contract.ts';
import { documentFormat, documentText } from '../../tools/files/documents.ts';
import { decode, detectEncoding } from '../../tools/files/encoding.ts';
import type { DocumentFormat } from '../../tools/files/readers.ts';
import { type Answer, Hopeless } from './download.ts';

/** Declarations are looked for in this much of a page's start. */
const HEAD_BYTES = 4096;
const MAX_CHARACTERS = 2_000_000;
/** A text that is longer than this is taken for real content, whatever it says. */
const NOTICE_LENGTH = 600;
const CHALLENGE =
  /just a moment\.\.\.|checking your browser|attention required! \| cloudflare|verify (that )?you are (a )?human|are you a robot|安全验证|人机验证|环境异常/i;
const NEEDS_SCRIPTS =
  /(enable|requires?|turn on) javascript|javascript (is )?(required|disabled|enabled)|(启用|开启) ?javascript/i;
const BOT_CHECK = 'The site answered with a bot check. Use another source.';
const NO_TEXT = 'The page has no text, or shows it only with JavaScript. Use another source.';

export async function contentOf(answer: Answer, url: URL, signal: AbortSignal): Promise<ToolResult> {
  const { status, type, body } = answer;
  if (status >= 300) throw await refusal(answer);
  if (body.length === 0 && !isHtml(answer)) return { text: `HTTP ${status}, with no content.` };
  const format = documentFormat(url.pathname, body);
  if (format) return { text: await converted(url, body, format, signal) };
  const image = imageFormat(body) && (await imageForModel(body));
  if (image) return { text: `An image of ${size(body.length)}.`, images: [image] };
  const text = await textOf(answer);
  if (text === undefined) {
    const what = `${clipped(type, 60) || 'of no known type'}, ${size(body.length)}`;
    throw new Hopeless(`It is not text (${what}). Download it with a command instead.`);
  }
  if (!isHtml(answer)) return { text };
  const page = Buffer.from(JSON.stringify({ url: url.href, html: text }));
  const markdown = await converted(url, page, 'HTML', signal).catch((cause: unknown) => {
    throw new Error('The page is too heavy or too broken to convert. Use another source.', { cause });
  });
  return { text: substantial(markdown) };
}

/** Throws if the Markdown is only what stands in front of a page. */
export function substantial(markdown: string): string {
  const text = markdown.trim();
  if (text.length > NOTICE_LENGTH) return text;
  if (CHALLENGE.test(text)) throw new Error(BOT_CHECK);
  if (!text || NEEDS_SCRIPTS.test(text)) throw new Error(NO_TEXT);
  return text;
}

/** Where a small page sends its reader at once with `<meta http-equiv="refresh">`. */
export function refreshIn(answer: Answer, url: URL): string | undefined {
  if (answer.status !== 200 || answer.body.length > HEAD_BYTES || !isHtml(answer)) return undefined;
  const html = answer.body.toString().replace(/<!--.*?-->|<noscript.*?<\/noscript>/gis, '');
  const [tag = ''] = /<meta\s[^>]*http-equiv=["']?refresh[^>]*>/i.exec(html) ?? [];
  const target = /content=["']?[0-3] ?; ?url ?= ?['"]?([^'">\s]+)/i.exec(tag)?.[1]?.replaceAll('&amp;', '&');
  return target && URL.canParse(target, url.href) && new URL(target, url).href !== url.href ? target : undefined;
}

function headOf({ body }: Answer): string {
  return body.toString('latin1', 0, HEAD_BYTES);
}

function isHtml(answer: Answer): boolean {
  return answer.type ? /html/i.test(answer.type) : /<(!doctype html|html|body)[\s>]/i.test(headOf(answer));
}

/** By its BOM, its header, its own declaration, and last by its look. Nothing for a binary. */
async function textOf(answer: Answer): Promise<string | undefined> {
  const { body, type } = answer;
  const detected = detectEncoding(body);
  const own = isHtml(answer) || /xml/i.test(type) ? headOf(answer) : '';
  const labels = [
    /charset=["']?([\w-]+)/i.exec(type)?.[1],
    /<(?:meta[^>]+charset|\?xml[^>]+encoding) ?= ?["']?([\w-]+)/i.exec(own)?.[1],
  ];
  const declared = labels.flatMap((label) => encodingNamed(label) ?? []);
  // Labels lie. Other charsets hardly ever make sound UTF-8, and servers say Latin-1 or UTF-8 when they do not know.
  const plainlyUtf8 = isUtf8(body) && !declared.some((name) => /^(utf-16|iso-2022)/.test(name));
  const trusted = declared.find((name) => name !== 'utf-8' && name !== 'windows-1252');
  if (trusted && !plainlyUtf8 && !detected?.bom) return new TextDecoder(trusted).decode(body);
  return detected && decode(body, detected);
}

function encodingNamed(label: string | undefined): string | undefined {
  try {
    return label && new TextDecoder(label).encoding.replace('gbk', 'gb18030');
  } catch {
    return undefined;
  }
}

async function converted(url: URL, data: Buffer, format: DocumentFormat, signal: AbortSignal): Promise<string> {
  let text = '';
  for await (const piece of documentText(url.href, data, format, signal)) {
    text += piece;
    if (text.length > MAX_CHARACTERS) return `${text}\n[The rest was not read.]`;
  }
  return text;
}

async function refusal(answer: Answer): Promise<Error> {
  const { status } = answer;
  const text = (await textOf(answer)) ?? '';
  // An API explains itself in its body. A site's error page is mostly its menu.
  const said = isHtml(answer) || !text.trim() ? '' : `\nIt said: ${clipped(text.trim(), 500)}`;
  const name = `HTTP ${status} ${STATUS_CODES[status] ?? ''}`.trim();
  if (status === 404 || status === 410)
    return new Hopeless(`${name}. Check the address, or search for the page.${said}`);
  if (CHALLENGE.test(text)) return new Error(`${name}. ${BOT_CHECK}`);
  const advice = status === 429 || status >= 500 ? 'Try again later.' : 'It may need a login. Use another source.';
  return new Error(`${name}. ${advice}${said}`);
}
