import { createRequire } from 'node:module';
import { join } from 'node:path';
import { getDocument, type PDFDocumentProxy } from 'pdfjs-dist/legacy/build/pdf.mjs';
import { Problem } from '../../../i18n/problem.ts';
import { HAS_PASSWORD } from '../../limits.ts';

const folder = (name: string): string =>
  join(createRequire(import.meta.url).resolve('pdfjs-dist/package.json'), `../${name}/`);

/** pdf.js takes a Chinese or Japanese font with no descriptor for a Latin one, so such a font is given an empty one. */
function withFontDescriptors(data: Buffer): Buffer {
  const pieces: Buffer[] = [];
  let copied = 0;
  for (let at = data.indexOf('/CIDFontType'); at !== -1; at = data.indexOf('/CIDFontType', at + 1)) {
    const object = data.subarray(data.lastIndexOf('obj', at), data.indexOf('endobj', at));
    if (object.includes('/FontDescriptor') || !object.includes('/CIDSystemInfo')) continue;
    const end = at + '/CIDFontType0'.length;
    pieces.push(data.subarray(copied, end), Buffer.from('/FontDescriptor<<>>'));
    copied = end;
  }
  // The objects have moved. A false address for their index makes pdf.js build a new one.
  return copied ? Buffer.concat([...pieces, data.subarray(copied), Buffer.from('\nstartxref\n1\n%%EOF')]) : data;
}

export async function openPdf(data: Buffer, options: { maxImageSize?: number } = {}): Promise<PDFDocumentProxy> {
  try {
    return await getDocument({
      data: new Uint8Array(withFontDescriptors(data)),
      cMapUrl: folder('cmaps'),
      standardFontDataUrl: folder('standard_fonts'),
      wasmUrl: folder('wasm'),
      isEvalSupported: false,
      verbosity: 0,
      ...options,
    }).promise;
  } catch (error) {
    throw error instanceof Error && error.name === 'PasswordException' ? new Problem(HAS_PASSWORD) : error;
  }
}
