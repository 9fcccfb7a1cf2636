import { createRequire } from 'node:module';
import { join } from 'node:path';
import { getDocument } from 'pdfjs-dist/legacy/build/pdf.mjs';
import type { DocumentFile, Reading } from '../contract.ts';

export async function read({ data }: DocumentFile): Promise<Reading> {
  const cMapUrl = join(createRequire(import.meta.url).resolve('pdfjs-dist/package.json'), '../cmaps/');
  const options = { data: new Uint8Array(data), cMapUrl, cMapPacked: true, isEvalSupported: false, verbosity: 0 };
  const pdf = await getDocument(options).promise;
  const lines: string[] = [];
  for (let number = 1; number <= pdf.numPages; number++) {
    const page = await pdf.getPage(number);
    const { items } = await page.getTextContent();
    const text = items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : '')).join('');
    lines.push(`[Page ${number} of ${pdf.numPages}]`, text.trim() || '[No text: it may be a scan.]');
    const filled = (await page.getAnnotations()).filter(({ fieldValue }) => fieldValue?.length && fieldValue !== 'Off');
    lines.push(...new Set(filled.map((field) => `[Field ${field.fieldName}] ${field.fieldValue}`)));
    page.cleanup();
  }
  return { text: `${lines.join('\n')}\n` };
}
