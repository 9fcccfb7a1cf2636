// Grey pixels, and the connected spots of ink among them.
import sharp, { type Sharp } from 'sharp';
import { type Box, heightOf, widthOf } from '../contract.ts';

export interface Grey {
  data: Uint8Array;
  width: number;
  height: number;
}

export interface Spot {
  box: Box;
  /** Indexes into the picture's data. */
  points: number[];
}

export async function greyOf(image: Sharp): Promise<Grey> {
  const { data, info } = await image.removeAlpha().greyscale().raw().toBuffer({ resolveWithObject: true });
  return { data, width: info.width, height: info.height };
}

export function imageOf({ data, width, height }: Grey): Sharp {
  return sharp(data, { raw: { width, height, channels: 1 } });
}

export const inverted = (grey: Grey): Grey => ({ ...grey, data: grey.data.map((value) => 255 - value) });

/** Inverts a picture with a dark theme, so that text is always dark on light. */
export function toDarkOnLight(grey: Grey): Grey {
  const dark = grey.data.reduce((count, value) => count + Number(value < 110), 0);
  return dark > grey.data.length * 0.6 ? inverted(grey) : grey;
}

export function cropped(grey: Grey, area: Box): Grey {
  const [width, height] = [widthOf(area), heightOf(area)];
  const data = new Uint8Array(width * height);
  for (let y = 0; y < height; y++) {
    const from = (area[1] + y) * grey.width + area[0];
    data.set(grey.data.subarray(from, from + width), y * width);
  }
  return { data, width, height };
}

/** `ink` is 1 where there is ink. */
export function spotsOf(ink: Uint8Array, width: number): Spot[] {
  const left = ink.slice();
  const spots: Spot[] = [];
  for (let seed = left.indexOf(1); seed !== -1; seed = left.indexOf(1, seed)) {
    const points = [seed];
    const box: Box = [width, Math.floor(seed / width), 0, 0];
    left[seed] = 0;
    for (const point of points) {
      const x = point % width;
      box[0] = Math.min(box[0], x);
      box[2] = Math.max(box[2], x + 1);
      box[3] = Math.max(box[3], (point - x) / width + 1);
      for (let row = point - width; row <= point + width; row += width) {
        for (let next = x > 0 ? row - 1 : row; next <= (x < width - 1 ? row + 1 : row); next++) {
          if (!left[next]) continue;
          left[next] = 0;
          points.push(next);
        }
      }
    }
    spots.push({ box, points });
  }
  return spots;
}

/** Gathers the items that `near` links, directly or through others. */
export function clusters<Item>(items: readonly Item[], near: (a: Item, b: Item) => boolean): Item[][] {
  const left = new Set(items);
  const found: Item[][] = [];
  for (const seed of left) {
    const members = [seed];
    left.delete(seed);
    for (const member of members)
      for (const other of left) if (near(member, other) && left.delete(other)) members.push(other);
    found.push(members);
  }
  return found;
}
