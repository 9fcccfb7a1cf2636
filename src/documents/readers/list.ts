import type { Reader } from '../contract.ts';
import type { DocumentFormat } from '../formats.ts';

export const READERS: Record<DocumentFormat, () => Promise<Reader>> = {
  PDF: () => import('./pdf.ts'),
  docx: () => import('./docx.ts'),
  xlsx: () => import('./xlsx.ts'),
  HTML: () => import('./html.ts'),
};
