// The text of one page.
import { type PDFPageProxy, Util } from 'pdfjs-dist/legacy/build/pdf.mjs';
import type { Layout, Run } from './layout.ts';

const ANGLE_STEP = 10;

/** By direction in degrees, each turned so that it runs from left to right. */
async function runsOf(page: PDFPageProxy): Promise<Map<number, Run[]>> {
  const view = page.getViewport({ scale: 1 }).transform;
  const directions = new Map<number, Run[]>();
  for (const item of (await page.getTextContent()).items) {
    if (!('str' in item) || !item.str.trim()) continue;
    const [a = 1, b = 0, c = 0, d = 1, x = 0, y = 0] = Util.transform(view, item.transform);
    const isVertical = item.dir === 'ttb';
    const angle = Math.atan2(b, a) + (isVertical ? Math.PI / 2 : 0);
    const direction = (Math.round((angle * 180) / Math.PI / ANGLE_STEP) * ANGLE_STEP + 360) % 360;
    const [cos, sin] = [Math.cos((direction * Math.PI) / 180), Math.sin((direction * Math.PI) / 180)];
    const left = x * cos + y * sin;
    const right = left + (isVertical ? item.height : item.width) * page.userUnit;
    const runs = directions.get(direction) ?? [];
    runs.push({ text: item.str.trim(), left, right, y: y * cos - x * sin, size: Math.hypot(c, d) || 1 });
    directions.set(direction, runs);
  }
  return directions;
}

/** Slanted text is a watermark or a stamp. It is often repeated all over the page, and cut off at the edges. */
function stampsIn(runs: Run[]): string[] {
  const texts = [...new Set(runs.map(({ text }) => text))];
  const stamps = texts.filter((text) => !texts.some((other) => other !== text && other.includes(text)));
  return stamps.length > 0 ? [`[Slanted text: ${stamps.join(' ')}]`] : [];
}

/** The direction with the most text comes first. */
export async function textOn(page: PDFPageProxy, layout: Layout): Promise<{ lines: string[]; stamps: string[] }> {
  const directions = [...(await runsOf(page))].sort(([, a], [, b]) => b.length - a.length);
  return {
    lines: directions.flatMap(([angle, runs]) => (angle % 90 === 0 ? layout.linesOf(runs) : [])),
    stamps: stampsIn(directions.flatMap(([angle, runs]) => (angle % 90 === 0 ? [] : runs))),
  };
}
