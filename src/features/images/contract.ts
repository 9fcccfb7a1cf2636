// What OCR or a model finds in a picture. These are schemas because the OCR process sends them as JSON.
import { z } from 'zod';

/** Left, top, right, bottom, in pixels. */
export const box = z.tuple([z.number(), z.number(), z.number(), z.number()]);
export type Box = z.infer<typeof box>;

/** `confidence` is from 0 to 100. */
export const line = z.object({ text: z.string(), box, confidence: z.number().optional() });
export type Line = z.infer<typeof line>;

export const DEFECTS = ['missing', 'garbled', 'cut-off', 'overlapping'] as const;

/** A finding that is not `certain` is only a warning. */
const finding = z.object({
  kind: z.enum([...DEFECTS, 'unclear']),
  certain: z.boolean(),
  detail: z.string(),
  box: box.optional(),
});
export type Finding = z.infer<typeof finding>;

export type Mode = 'text' | 'layout' | 'table';

export type Task = { do: 'lines' } | { do: 'table' } | { do: 'check'; expected: string[] };

export const outcome = z.object({
  lines: z.array(line).default([]),
  table: z.string().default(''),
  findings: z.array(finding).default([]),
});
export type Outcome = z.infer<typeof outcome>;

export function scaleBox([left, top, right, bottom]: Box, factor: number): Box {
  return [Math.round(left * factor), Math.round(top * factor), Math.round(right * factor), Math.round(bottom * factor)];
}

export function boundingBox(boxes: readonly Box[]): Box {
  return boxes.reduce((a, b) => [
    Math.min(a[0], b[0]),
    Math.min(a[1], b[1]),
    Math.max(a[2], b[2]),
    Math.max(a[3], b[3]),
  ]);
}

export function containsCenter(outer: Box, [left, top, right, bottom]: Box): boolean {
  const [x, y] = [(left + right) / 2, (top + bottom) / 2];
  return x >= outer[0] && x < outer[2] && y >= outer[1] && y < outer[3];
}

export const widthOf = (area: Box): number => area[2] - area[0];
export const heightOf = (area: Box): number => area[3] - area[1];
