// Finds what is wrong with a chart's text, from the shape of its labels and from how they read.
import { containsCenter, type Finding, heightOf, type Line, scaleBox, widthOf } from '../contract.ts';
import type { Engine } from './engine.ts';
import { distance, type Label, labelsIn, type Reading, readLabel } from './labels.ts';
import { type Grey, greyOf, imageOf, inverted, type Spot } from './pixels.ts';
import { isMojibake, isShown, mismatchOf, quoted } from './text-match.ts';

/** Small charts are enlarged to about this many pixels, so that thin strokes hold together. */
const WORKING_PIXELS = 3_000_000;
const MIN_LEGIBLE_CONFIDENCE = 70;

type ReadLabel = Label & { readings: Reading[] };

const bestReading = ({ readings }: ReadLabel): Reading =>
  readings.reduce((a, b) => (b.confidence > a.confidence ? b : a), { text: '', confidence: 0 });

/** The height-to-width ratio of a spot, if it is an empty rectangle such as a font draws for a missing glyph. */
function boxShape({ points }: Spot, width: number, degrees: number): number | undefined {
  const [sin, cos] = [Math.sin((degrees * Math.PI) / 180), Math.cos((degrees * Math.PI) / 180)];
  if (points.length > 5000) return undefined;
  const xs = points.map((point) => (point % width) * cos + Math.floor(point / width) * sin);
  const ys = points.map((point) => Math.floor(point / width) * cos - (point % width) * sin);
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  const [wide, high] = [Math.max(...xs) - left, Math.max(...ys) - top];
  if (wide < 5 || high < 9) return undefined;
  const [corners, rim] = [new Set<number>(), new Set<number>()];
  for (const [at, along] of xs.entries()) {
    const [x, y] = [along - left, (ys[at] ?? 0) - top];
    const [fromSide, fromEnd] = [Math.min(x, wide - x), Math.min(y, high - y)];
    if (Math.min(fromSide, fromEnd) > wide * 0.27) return undefined;
    if (fromSide + fromEnd <= Math.max(1, wide * 0.1) + (degrees % 90 ? 1 : 0))
      corners.add(Number(x > wide / 2) + 2 * Number(y > high / 2));
    if (fromSide > wide * 0.4) rim.add(Number(y > high / 2));
    if (fromEnd > high * 0.45) rim.add(2 + Number(x > wide / 2));
  }
  return corners.size === 4 && rim.size === 4 ? high / wide : undefined;
}

/** A single square may be 口 or a legend key. Several boxes, or a narrow one among letters, are missing glyphs. */
function hasMissingGlyphs({ spots, degrees }: Label, width: number): boolean {
  const shapes = spots.flatMap((spot) => boxShape(spot, width, degrees) ?? []);
  return shapes.length > 2 || (spots.length > 1 && shapes.some((shape) => shape > 1.45));
}

/** True if the label has the fine, dense strokes of text, unlike a row of markers, but cannot be read. */
function isIllegible(label: ReadLabel, width: number): boolean {
  const { spots, length, thickness } = label;
  if (bestReading(label).confidence >= MIN_LEGIBLE_CONFIDENCE || length < thickness * 2) return false;
  const points = new Set(spots.flatMap((spot) => spot.points));
  const strokes = [...points].filter((point) => !points.has(point - 1) || !points.has(point - width)).length;
  return points.size / (length * thickness) > 0.2 && points.size / strokes < thickness * 0.2;
}

/** Labels that are printed over each other fuse into spots wider than any letter. */
function isFused({ spots, thickness }: Label): boolean {
  return spots.some(({ box }) => Math.max(widthOf(box), heightOf(box)) > thickness * 1.25);
}

/** Only a fragment of a word may be left at the edge. It is recognised by the legible text next to it. */
function cutOff(label: ReadLabel, labels: ReadLabel[], { width, height }: Grey): Finding | undefined {
  const { box, spots } = label;
  if (box[0] > 0 && box[1] > 0 && box[2] < width && box[3] < height) return undefined;
  const lead = labels.find(
    (other) =>
      bestReading(other).confidence >= MIN_LEGIBLE_CONFIDENCE &&
      other.spots.length > 2 &&
      distance(box, other.box) < other.thickness,
  );
  if (!lead && spots.length < 2) return undefined;
  const detail = `${lead ? quoted(bestReading(lead).text) : 'text'} runs into the picture's edge`;
  return { kind: 'cut-off', certain: lead !== undefined || spots.length > 3, box, detail };
}

/** `isTextMissing` means that an expected text was not found, so an unreadable label may be that text. */
function defectOf(label: ReadLabel, width: number, isTextMissing: boolean): Finding | undefined {
  const defect = (kind: Finding['kind'], certain: boolean, detail: string): Finding => ({
    kind,
    certain,
    detail,
    box: label.box,
  });
  if (hasMissingGlyphs(label, width))
    return defect('garbled', true, 'empty boxes in place of characters, which the font lacks');
  const { text, confidence } = bestReading(label);
  if (isMojibake(text, confidence < MIN_LEGIBLE_CONFIDENCE))
    return defect('garbled', true, `${quoted(text)} looks like a wrong encoding`);
  if (!isIllegible(label, width)) return undefined;
  if (isFused(label)) return defect('overlapping', false, 'labels run together and cannot be read');
  return isTextMissing ? defect('garbled', false, 'a label cannot be read') : undefined;
}

const linesOf = (labels: ReadLabel[]): Line[] =>
  labels.flatMap(({ readings, box }) => readings.map((reading) => ({ ...reading, box })));

/** Reads each label once, and makes slower attempts only while a label is illegible or an expected text is missing. */
async function readAll(engine: Engine, grey: Grey, labels: ReadLabel[], expected: string[]): Promise<Line[]> {
  for (const label of labels) label.readings = await readLabel(engine, grey, label, false);
  const extra: Line[] = [];
  const isComplete = (): boolean => expected.every((text) => isShown(text, [...linesOf(labels), ...extra]));
  for (const label of labels) {
    const isSettled = bestReading(label).confidence > 93 && /^[ -~]+$/.test(bestReading(label).text);
    if (isIllegible(label, grey.width) || !(isSettled || isComplete()))
      label.readings.push(...(await readLabel(engine, grey, label, true)));
  }
  // Text on a dark fill, or joined to a line, is not among the labels.
  for (const page of [grey, inverted(grey)]) if (!isComplete()) extra.push(...(await engine(page, 'scattered')));
  return [...linesOf(labels), ...extra];
}

/** `reader` is the engine, or the lines that a service has read. */
export async function defectsIn(original: Grey, expected: string[], reader: Engine | Line[]): Promise<Finding[]> {
  const zoom = Math.min(3, Math.max(1, Math.sqrt(WORKING_PIXELS / original.data.length)));
  const grey = await greyOf(imageOf(original).resize(Math.round(original.width * zoom)));
  const given = Array.isArray(reader)
    ? reader.map((line) => ({ confidence: 0, ...line, box: scaleBox(line.box, zoom) }))
    : [];
  const labels = labelsIn(grey).map((label) => ({
    ...label,
    readings: given.filter(({ box }) => containsCenter(box, label.box) || containsCenter(label.box, box)),
  }));
  const lines = Array.isArray(reader) ? given : await readAll(reader, grey, labels, expected);
  const mismatches = expected.filter((text) => !isShown(text, lines)).map((text) => mismatchOf(text, lines));
  const defects = labels.flatMap(
    (label) =>
      cutOff(label, labels, grey) ??
      defectOf(
        label,
        grey.width,
        mismatches.some(({ kind }) => kind === 'missing'),
      ) ??
      [],
  );
  return [...defects, ...mismatches].map((each) => ({ ...each, box: each.box && scaleBox(each.box, 1 / zoom) }));
}
