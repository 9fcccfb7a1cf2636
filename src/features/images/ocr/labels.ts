// A chart's text is scattered, small and often rotated, so page OCR fails on it. Instead each label is found from the
// pixels, separated from its background, rotated to horizontal, and read alone.
import { type Box, boundingBox, containsCenter, heightOf, widthOf } from '../contract.ts';
import { type Engine, joinWords } from './engine.ts';
import { clusters, type Grey, greyOf, imageOf, type Spot, spotsOf } from './pixels.ts';

const INK_THRESHOLD = 165;
const MIN_THICKNESS = 9;
const MAX_SPOTS = 6000;
const MAX_LABELS = 200;
/** A label is read at the first of these heights, and at the others if it is in doubt. */
const READING_HEIGHTS = [32, 44, 24];
const GOOD_CONFIDENCE = 88;

export interface Label {
  box: Box;
  spots: Spot[];
  /** Clockwise from horizontal. */
  degrees: number;
  /** Along and across its direction. */
  length: number;
  thickness: number;
}

export interface Reading {
  text: string;
  confidence: number;
}

const sizeOf = ({ box }: Spot): number => Math.max(widthOf(box), heightOf(box));
const gapX = (a: Box, b: Box): number => Math.max(a[0] - b[2], b[0] - a[2]);
const gapY = (a: Box, b: Box): number => Math.max(a[1] - b[3], b[1] - a[3]);
export const distance = (a: Box, b: Box): number => Math.hypot(Math.max(0, gapX(a, b)), Math.max(0, gapY(a, b)));

function extent(spots: Spot[], width: number, degrees: number): number {
  const [sin, cos] = [Math.sin((degrees * Math.PI) / 180), Math.cos((degrees * Math.PI) / 180)];
  let [min, max] = [Infinity, -Infinity];
  for (const { points } of spots) {
    for (const point of points) {
      const across = Math.floor(point / width) * cos - (point % width) * sin;
      min = Math.min(min, across);
      max = Math.max(max, across);
    }
  }
  return max - min + 1;
}

/** A label runs in the direction across which it is thinnest. */
function labelOf(spots: Spot[], width: number): Label {
  const box = boundingBox(spots.map((spot) => spot.box));
  let best = { degrees: 0, thickness: heightOf(box) };
  for (let degrees = -90; degrees < 90; degrees += 5) {
    const thickness = extent(spots, width, degrees) * (degrees === -90 ? 0.93 : 1);
    if (thickness < Math.min(best.thickness, heightOf(box) * 0.75)) best = { degrees, thickness };
  }
  return { box, spots, ...best, length: extent(spots, width, best.degrees + 90) };
}

function sameLine(a: Label, b: Label): boolean {
  const [thin, thick] = [Math.min(a.thickness, b.thickness), Math.max(a.thickness, b.thickness)];
  const [x, y] = [gapX(a.box, b.box), gapY(a.box, b.box)];
  if (a.degrees === -90 && b.degrees === -90) return y < thick * 0.8 && x < -thin / 2;
  return a.degrees === 0 && b.degrees === 0 && x < thick * 0.8 && y < -thin / 2;
}

/** An outline around text, such as a legend's. Characters like 国 are square. */
function isFrame({ box, points }: Spot, spots: Spot[]): boolean {
  if (widthOf(box) < heightOf(box) * 1.6 || points.length > widthOf(box) * heightOf(box) * 0.3) return false;
  return spots.filter((other) => containsCenter(box, other.box)).length > 2;
}

export function labelsIn({ data, width, height }: Grey): Label[] {
  const maxSide = Math.max(80, Math.min(width, height) / 8);
  // Bars and markers are solid, and axes and curves are sparse.
  const isWriting = ({ box, points }: Spot): boolean => {
    const [side, filled] = [Math.min(widthOf(box), heightOf(box)), points.length / (widthOf(box) * heightOf(box))];
    return (
      side < maxSide &&
      !(side > 12 && filled > 0.75) &&
      filled > 0.12 &&
      Math.max(widthOf(box), heightOf(box)) < side * 15 + 20
    );
  };
  const spots = spotsOf(
    data.map((value) => Number(value < INK_THRESHOLD)),
    width,
  )
    .filter(isWriting)
    .slice(0, MAX_SPOTS);
  // Letters that touch form one long spot. Cap its size, so that it does not join spots that are further away.
  const reach = (spot: Spot): number =>
    Math.min(sizeOf(spot), 1.6 * Math.min(widthOf(spot.box), heightOf(spot.box)) + 6);
  const near = (a: Spot, b: Spot): boolean => distance(a.box, b.box) < 0.4 * Math.max(reach(a), reach(b));
  const words = clusters(
    spots.filter((spot) => !isFrame(spot, spots)),
    near,
  ).map((word) => labelOf(word, width));
  return clusters(words, sameLine)
    .map((line) =>
      labelOf(
        line.flatMap((word) => word.spots),
        width,
      ),
    )
    .filter(({ thickness }) => thickness >= MIN_THICKNESS)
    .sort((a, b) => b.spots.length - a.spots.length)
    .slice(0, MAX_LABELS);
}

/** The label's own ink and its soft edges, on white. */
function extractLabel(grey: Grey, { box, spots }: Label): Grey {
  const [width, height] = [widthOf(box) + 4, heightOf(box) + 4];
  const data = new Uint8Array(width * height).fill(255);
  for (const point of spots.flatMap(({ points }) => points)) {
    const at = (Math.floor(point / grey.width) - box[1] + 2) * width + (point % grey.width) - box[0] + 2;
    for (let y = -2; y <= 2; y++)
      for (let x = -2; x <= 2; x++) data[at + y * width + x] = grey.data[point + y * grey.width + x] ?? 255;
  }
  return { data, width, height };
}

/** Every attempt, the most confident first. It stops at a convincing one unless `thorough`. */
export async function readLabel(engine: Engine, grey: Grey, label: Label, thorough: boolean): Promise<Reading[]> {
  const readings: Reading[] = [];
  for (const degrees of label.degrees === -90 ? [-90, 90, 0] : [label.degrees]) {
    const turned = await greyOf(imageOf(extractLabel(grey, label)).rotate(-degrees, { background: 'white' }));
    const isSlanted = degrees % 90 !== 0;
    const level = isSlanted ? await greyOf(imageOf(turned).trim({ background: 'white' })) : turned;
    for (const height of thorough ? READING_HEIGHTS.slice(1) : READING_HEIGHTS.slice(0, 1)) {
      const lines = await engine(level, 'line', Math.min(height / level.height, 4000 / level.width));
      const confidence = lines.reduce((sum, line) => sum + (line.confidence ?? 0), 0) / (lines.length || 1);
      readings.push({ text: joinWords(lines.map(({ text }) => text)), confidence });
    }
    if (!thorough && readings.some(({ confidence }) => confidence >= GOOD_CONFIDENCE)) break;
  }
  return readings.sort((a, b) => b.confidence - a.confidence);
}
