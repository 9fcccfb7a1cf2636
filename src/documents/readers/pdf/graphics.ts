// What a page draws besides text.
import { AnnotationMode, OPS, type PDFPageProxy } from 'pdfjs-dist/legacy/build/pdf.mjs';

export interface Graphics {
  /** How much of the page its pictures cover, from 0. */
  covered: number;
  paths: number;
}

/** These may stand between a picture's place and the picture. */
const NEUTRAL = new Set([
  OPS.setGState,
  OPS.dependency,
  OPS.beginMarkedContent,
  OPS.beginMarkedContentProps,
  OPS.endMarkedContent,
  OPS.save,
]);

const areaOf = (matrix: ArrayLike<number> | null): number => {
  const [a = 1, b = 0, c = 0, d = 1] = Array.from(matrix ?? []);
  return Math.abs(a * d - b * c);
};

/**
 * Decoding a scan takes a second a page, so the document must be open with `maxImageSize: 0`. pdf.js then leaves each
 * picture out, and what remains of it is a transform after which nothing is drawn.
 */
export async function graphicsOn(page: PDFPageProxy): Promise<Graphics> {
  const { fnArray, argsArray } = await page.getOperatorList({ annotationMode: AnnotationMode.DISABLE });
  const saved: number[] = [];
  let [scale, area, paths, isPlaced] = [1, 0, 0, false];
  for (const [at, operator] of [...fnArray, OPS.restore].entries()) {
    if (operator === OPS.restore || operator === OPS.paintFormXObjectEnd) {
      if (isPlaced) area += scale;
      scale = saved.pop() ?? 1;
    } else if (operator === OPS.save || operator === OPS.paintFormXObjectBegin) saved.push(scale);
    if (operator === OPS.transform) scale *= areaOf(argsArray[at]);
    else if (operator === OPS.paintFormXObjectBegin) scale *= areaOf(argsArray[at][0]);
    else if (operator === OPS.constructPath) paths++;
    isPlaced = operator === OPS.transform || (isPlaced && NEUTRAL.has(operator));
  }
  const [left = 0, bottom = 0, right = 1, top = 1] = page.view;
  return { covered: area / ((right - left) * (top - bottom)), paths };
}
