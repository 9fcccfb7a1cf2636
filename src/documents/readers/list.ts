import type { Reader } from '../contract.ts';
import type { DocumentFormat } from '../formats.ts';

export const READERS: Record<DocumentFormat, () => Promise<Reader>> = {
  PDF: () => import('./pdf/pdf.ts'),
  docx: () => import('./word/docx.ts'),
  doc: () => import('./word/doc.ts'),
  odt: () => import('./word/odt.ts'),
  RTF: () => import('./word/rtf.ts'),
  pptx: () => import('./slides/pptx.ts'),
  odp: () => import('./slides/odp.ts'),
  xlsx: () => import('./sheets/xlsx.ts'),
  xls: () => import('./sheets/xls.ts'),
  ods: () => import('./sheets/ods.ts'),
  mail: () => import('./mail.ts'),
  zip: () => import('./zip.ts'),
  HEIC: () => import('./heic.ts'),
  HTML: () => import('./html.ts'),
};
