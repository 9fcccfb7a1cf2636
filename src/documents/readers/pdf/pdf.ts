import type { PDFDocumentProxy } from 'pdfjs-dist/legacy/build/pdf.mjs';
import { type Text, t } from '../../../i18n/text.ts';
import type { DocumentFile, Reading } from '../../contract.ts';
import { isNearLimits } from '../../limits.ts';
import { unreadAttachments } from '../names.ts';
import { remarksOn } from './annotations.ts';
import { type Graphics, graphicsOn } from './graphics.ts';
import { Layout } from './layout.ts';
import { openPdf } from './open.ts';
import { textOn } from './text.ts';

/** A watermark, a page number and a scanner's stamp come to fewer characters than this. */
const LITTLE_TEXT = 300;
/** Letters that were turned into outlines come to more paths than this. */
const MANY_PATHS = 300;
/** Parts of the page. A smaller picture than the first is an icon or a logo. */
const [NOTABLE_PICTURE, LARGE_PICTURE] = [0.02, 0.25];
/** The longer side of a page's picture: an A4 page at 200 dpi, which is enough for OCR. */
const PICTURE_PIXELS = 2340;
const LATER_PAGES = 200;

interface Canvas {
  encode(format: 'jpeg', quality: number): Promise<Buffer>;
}

/** Whether a person would see on this page what its text does not give. */
function isScan(lines: string[], { covered, paths }: Graphics): boolean {
  const text = [...new Set(lines.join(' ').split(/\s+/))].join('');
  // A font with no map to Unicode gives control codes and private characters.
  if ((text.match(/[\p{Cc}\p{Co}\ufffd]/gu)?.length ?? 0) > text.length / 4) return true;
  if (!text) return covered > 0.001 || paths > 1;
  return (
    text.length < LITTLE_TEXT && (covered > LARGE_PICTURE || (paths > MANY_PATHS && paths > 3 * lines.join().length))
  );
}

async function attachmentsOf(pdf: PDFDocumentProxy): Promise<Map<string, Uint8Array>> {
  const files: { filename: string; content: Uint8Array }[] = Object.values((await pdf.getAttachments()) ?? {});
  return new Map(files.map(({ filename, content }) => [filename, content]));
}

type Pages = Required<Pick<Reading, 'parts' | 'pictures'>> & { lines: string[] };

async function addPage(
  pdf: PDFDocumentProxy,
  number: number,
  layout: Layout,
  { lines, parts, pictures }: Pages,
): Promise<void> {
  const page = await pdf.getPage(number);
  const [{ lines: text, stamps }, graphics] = [await textOn(page, layout), await graphicsOn(page)];
  const [first, part] = [lines.push(`[Page ${number} of ${pdf.numPages}]`), `page ${number}.jpg`];
  if (isScan(text, graphics)) {
    pictures.push({ line: first, part });
    lines.push(`[A scan or a picture: part "${part}"]`);
  } else if (graphics.covered > NOTABLE_PICTURE) lines.push(`[Has pictures: part "${part}"]`);
  else if (text.length + stamps.length === 0) lines.push('[Blank page]');
  for (const line of [...text, ...stamps, ...(await remarksOn(page))]) lines.push(line.replace(/[\r\n]/g, ' '));
  parts.push({ name: `page ${number}`, lines: [first, lines.length] }, { name: part });
  page.cleanup();
}

/** Stops early if the process nears its limits, which would lose all that was read. `next` is the first page left. */
async function readPages(pdf: PDFDocumentProxy, first: number, last: number): Promise<Pages & { next: number }> {
  const [pages, layout]: [Pages, Layout] = [{ lines: [], parts: [], pictures: [] }, new Layout()];
  let next = first;
  do await addPage(pdf, next++, layout, pages);
  while (next <= last && !isNearLimits());
  if (next <= pdf.numPages)
    pages.lines.push(`[The pages from ${next} on are not in this text. Continue with part "from page ${next}".]`);
  return { ...pages, next };
}

export async function read({ data }: DocumentFile): Promise<Reading> {
  const pdf = await openPdf(data, { maxImageSize: 0 });
  const { lines, parts, pictures, next } = await readPages(pdf, 1, pdf.numPages);
  const [notes, unread]: [string[], Text[]] = [[], []];
  if (pdf.numPages > 1) notes.push('Part "page 2" is that page\'s text, and "page 2.jpg" shows it with its charts.');
  if (pictures.length > 0) unread.push(t(`scanned pages (${pictures.length})`, `${pictures.length} 页扫描页`));
  if (next <= pdf.numPages) {
    notes.push(
      `This text ends with page ${next - 1}. Part "from page ${next}" reads on, and takes any later page too.`,
    );
    unread.push(t(`pages from ${next} on`, `第 ${next} 页及之后的页面`));
    for (let number = next; number <= pdf.numPages; number++)
      parts.push({ name: `from page ${number}` }, { name: `page ${number}` }, { name: `page ${number}.jpg` });
  }
  const attached = [...(await attachmentsOf(pdf)).keys()];
  if (attached.length > 0) {
    notes.push(`Attached parts: ${attached.map((name) => `"${name}"`).join(', ')}.`);
    unread.push(unreadAttachments(attached.length));
  }
  const { info } = await pdf.getMetadata();
  if ('IsXFAPresent' in info && info.IsXFAPresent) notes.push('It has an XFA form, whose values may be missing here.');
  parts.push(...attached.map((name) => ({ name })));
  return { text: `${lines.join('\n')}\n`, parts, pictures, notes, unread };
}

/** The text of pages that `read` did not reach. */
async function laterPages(data: Buffer, first: number, count: number): Promise<Buffer> {
  const pdf = await openPdf(data, { maxImageSize: 0 });
  const { lines } = await readPages(pdf, first, Math.min(first + count - 1, pdf.numPages));
  return Buffer.from(`${lines.join('\n')}\n`);
}

let opened: Promise<PDFDocumentProxy> | undefined;

export async function extract({ data }: DocumentFile, part: string): Promise<Buffer> {
  const [, from, first] = /^(from )?page (\d+)$/.exec(part) ?? [];
  if (first) return laterPages(data, Number(first), from ? LATER_PAGES : 1);
  // The process reads one file, but may draw several of its pages.
  opened ??= openPdf(data);
  const pdf = await opened;
  const number = /^page (\d+)\.jpg$/.exec(part)?.[1];
  if (!number) return Buffer.from((await attachmentsOf(pdf)).get(part) ?? []);
  const page = await pdf.getPage(Number(number));
  const { width, height } = page.getViewport({ scale: 1 });
  const viewport = page.getViewport({ scale: PICTURE_PIXELS / Math.max(width, height) });
  const factory = pdf.canvasFactory as { create(width: number, height: number): { canvas: Canvas } };
  const { canvas } = factory.create(Math.ceil(viewport.width), Math.ceil(viewport.height));
  await page.render({ canvas, viewport }).promise;
  page.cleanup();
  return canvas.encode('jpeg', 90);
}
