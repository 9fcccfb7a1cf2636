// Turns what a server sent into something that a model can read.
import { STATUS_CODES } from 'node:http';
import { type DocumentFormat, documentFormat } from '../../documents/formats.ts';
import { readDocument } from '../../documents/index.ts';
import { MAX_PICTURES, partPictures, pictureForModel } from '../../documents/pictures.ts';
import { clipped, size } from '../../i18n/format.ts';
import { HEAD_BYTES, isHtml, pageText } from '../../system/page-text.ts';
import type { ToolResult } from '../../tools/contract.ts';
import { type HttpResponse, PermanentError } from './download.ts';

const MAX_TEXT_BYTES = 4_000_000;
/** A text that is longer than this is taken for real content, whatever it says. */
const MAX_NOTICE_CHARS = 600;
const CHALLENGE =
  /just a moment\.\.\.|checking your browser|attention required! \| cloudflare|verify (that )?you are (a )?human|are you a robot|安全验证|人机验证|环境异常/i;
const NEEDS_SCRIPTS =
  /(enable|requires?|turn on) javascript|javascript (is )?(required|disabled|enabled)|(启用|开启) ?javascript/i;
const BOT_CHECK = 'The site answered with a bot check. Use another source.';
const NO_TEXT = 'The page has no text, or shows it only with JavaScript. Use another source.';

export async function contentOf(response: HttpResponse, url: URL, signal: AbortSignal): Promise<ToolResult> {
  const { status, type, body } = response;
  if (status >= 300) throw statusError(response);
  if (body.length === 0 && !isHtml(response)) return { text: `HTTP ${status}, with no content.` };
  const format = documentFormat(url.pathname, body);
  if (format) return converted(url, body, format, signal);
  const image = await pictureForModel(body, signal);
  if (image) return { text: `An image of ${size(body.length)}.`, images: [image] };
  const text = pageText(response);
  if (text === undefined) {
    const what = `${clipped(type, 60) || 'of no known type'}, ${size(body.length)}`;
    throw new PermanentError(`It is not text (${what}). Download it with a command instead.`);
  }
  if (!isHtml(response)) return { text };
  const markdown = await converted(url, Buffer.from(text), 'HTML', signal).catch((cause: unknown) => {
    throw new Error('The page is too heavy or too broken to convert. Use another source.', { cause });
  });
  return { text: requireContent(markdown.text) };
}

/** Throws if the Markdown is empty, or only a bot check or a request to enable JavaScript. */
export function requireContent(markdown: string): string {
  const text = markdown.trim();
  if (text.length > MAX_NOTICE_CHARS) return text;
  if (CHALLENGE.test(text)) throw new Error(BOT_CHECK);
  if (!text || NEEDS_SCRIPTS.test(text)) throw new Error(NO_TEXT);
  return text;
}

/** Where a small page sends its reader at once with `<meta http-equiv="refresh">`. */
export function metaRefreshTarget(response: HttpResponse, url: URL): string | undefined {
  if (response.status !== 200 || response.body.length > HEAD_BYTES || !isHtml(response)) return undefined;
  const html = response.body.toString().replace(/<!--.*?-->|<noscript.*?<\/noscript>/gis, '');
  const [tag = ''] = /<meta\s[^>]*http-equiv=["']?refresh[^>]*>/i.exec(html) ?? [];
  const target = /content=["']?[0-3] ?; ?url ?= ?['"]?([^'">\s]+)/i.exec(tag)?.[1]?.replaceAll('&amp;', '&');
  return target && URL.canParse(target, url.href) && new URL(target, url).href !== url.href ? target : undefined;
}

/** The text, after what the reader says about it, and the first scanned pages. */
async function converted(url: URL, content: Buffer, format: DocumentFormat, signal: AbortSignal): Promise<ToolResult> {
  const source = { name: url.href, format, content };
  const { text, notes, parts, pictures } = await readDocument(source, signal);
  const { images, note } = await partPictures(
    source,
    pictures.slice(0, MAX_PICTURES).map(({ part }) => part),
    signal,
  );
  const about = [...notes, note, parts.length > 1 && 'To read a part, download the file and use read_file.'].filter(
    Boolean,
  );
  const rest = text.length > MAX_TEXT_BYTES ? '\n[The rest was not read.]' : '';
  return {
    text: (about.length > 0 ? `[${about.join(' ')}]\n` : '') + text.toString('utf8', 0, MAX_TEXT_BYTES) + rest,
    images,
  };
}

function statusError(response: HttpResponse): Error {
  const { status } = response;
  const text = pageText(response) ?? '';
  // An API explains itself in its body. A site's error page is mostly its menu.
  const detail = isHtml(response) || !text.trim() ? '' : `\nIt said: ${clipped(text.trim(), 500)}`;
  const name = `HTTP ${status} ${STATUS_CODES[status] ?? ''}`.trim();
  if (status === 404 || status === 410)
    return new PermanentError(`${name}. Check the address, or search for the page.${detail}`);
  if (CHALLENGE.test(text)) return new Error(`${name}. ${BOT_CHECK}`);
  const advice = status === 429 || status >= 500 ? 'Try again later.' : 'It may need a login. Use another source.';
  return new Error(`${name}. ${advice}${detail}`);
}
