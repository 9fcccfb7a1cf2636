// What people add to a page: notes, marks, links and the values of a form.
import type { PDFPageProxy } from 'pdfjs-dist/legacy/build/pdf.mjs';

/** The fields in use of what pdf.js gives, which has no types. */
interface Annotation {
  subtype: string;
  contentsObj?: { str: string };
  titleObj?: { str: string };
  /** The text under a highlight or a line. */
  overlaidText?: string;
  /** What a text box displays. */
  textContent?: string[];
  url?: string;
  fieldName?: string;
  fieldValue?: string | string[] | null;
}

const LABELS: Record<string, string> = {
  Text: 'Note',
  FreeText: 'Text box',
  StrikeOut: 'Struck out',
  Squiggly: 'Underline',
  Caret: 'Insertion',
  Ink: 'Handwriting',
  FileAttachment: 'Attached file, not shown',
};

function remarkOf(annotation: Annotation): string | undefined {
  const { subtype, overlaidText, url, fieldName, fieldValue } = annotation;
  if (subtype === 'Widget')
    return fieldValue?.length && fieldValue !== 'Off' ? `[Field ${fieldName}] ${fieldValue}` : undefined;
  if (subtype === 'Link') return url && `[Link: ${overlaidText ? `"${overlaidText.trim()}" ` : ''}${url}]`;
  // A popup repeats the note that it belongs to.
  if (subtype === 'Popup' || !subtype) return undefined;
  const words = annotation.contentsObj?.str || annotation.textContent?.join(' ');
  const about = [
    overlaidText && ` "${overlaidText.trim()}"`,
    annotation.titleObj?.str && ` by ${annotation.titleObj.str}`,
  ];
  return `[${LABELS[subtype] ?? subtype}${about.join('')}${words ? `: ${words}` : ''}]`;
}

export async function remarksOn(page: PDFPageProxy): Promise<string[]> {
  const annotations: Annotation[] = await page.getAnnotations();
  return [...new Set(annotations.flatMap((each) => remarkOf(each)?.replace(/\s*[\r\n]\s*/g, ' ') || []))];
}
