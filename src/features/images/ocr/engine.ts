// Tesseract, from the add-on. Its language data is read from disk, so it never downloads from a CDN.
import { copyFileSync, existsSync, mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { importAddon } from '../../../system/addons.ts';
import { type Box, boundingBox, heightOf, type Line, scaleBox } from '../contract.ts';
import { type Grey, imageOf } from './pixels.ts';

/** With Chinese first, Tesseract reports a false load error. */
const LANGUAGES = ['eng', 'chi_sim'];
const SEGMENTATION = { page: '3', block: '6', line: '7', scattered: '11' };
const LSTM_ONLY = 1;
const MARGIN = 12;

interface Word {
  text: string;
  confidence: number;
  bbox: { x0: number; y0: number; x1: number; y1: number };
}

interface Worker {
  recognize(
    image: Buffer,
    options: object,
    output: object,
  ): Promise<{ data: { blocks: { paragraphs: { lines: { words: Word[] }[] }[] }[] | null } }>;
}

interface Tesseract {
  createWorker(languages: string[], engine: number, options: object): Promise<Worker>;
}

/** Reads `grey`, enlarged by `zoom`. A wide gap ends a line, so that neighbouring columns stay apart. */
export type Engine = (grey: Grey, as: keyof typeof SEGMENTATION, zoom?: number) => Promise<Line[]>;

const WIDE = '[\\p{Script=Han}\\u3000-\\u303f\\uff00-\\uffef]';
const STRAY_SPACE = new RegExp(`(?<=${WIDE}) +(?=${WIDE})`, 'gu');

export const joinWords = (texts: string[]): string => texts.join(' ').replace(STRAY_SPACE, '').trim();

/** The mean alone would hide one long misread word. Short words score low even when right, so they are left out. */
function confidenceIn(words: Word[]): number {
  const mean = words.reduce((sum, { confidence }) => sum + confidence, 0) / words.length;
  return Math.min(mean, ...words.filter(({ text }) => text.length > 6).map(({ confidence }) => confidence));
}

function splitAtGaps(words: Word[]): Line[] {
  const boxOf = ({ bbox }: Word): Box => [bbox.x0 - MARGIN, bbox.y0 - MARGIN, bbox.x1 - MARGIN, bbox.y1 - MARGIN];
  if (words.length === 0) return [];
  const maxGap = 1.5 * heightOf(boundingBox(words.map(boxOf)));
  const runs: Word[][] = [];
  for (const word of words) {
    const run = runs.at(-1);
    if (run?.some(({ bbox }) => word.bbox.x0 - bbox.x1 < maxGap)) run.push(word);
    else runs.push([word]);
  }
  return runs.map((run) => ({
    text: joinWords(run.map(({ text }) => text)),
    box: boundingBox(run.map(boxOf)),
    confidence: confidenceIn(run),
  }));
}

/** Tesseract wants its languages in one folder, and npm installs one for each. */
function languageFolder(home: string): string {
  const addon = join(home, 'addons', 'ocr');
  const folder = join(addon, 'languages');
  mkdirSync(folder, { recursive: true });
  for (const language of LANGUAGES) {
    const name = `${language}.traineddata.gz`;
    if (existsSync(join(folder, name))) continue;
    const draft = join(folder, `${name}.${process.pid}`);
    copyFileSync(join(addon, 'node_modules/@tesseract.js-data', language, '4.0.0_best_int', name), draft);
    renameSync(draft, join(folder, name));
  }
  return folder;
}

export async function startEngine(home: string): Promise<Engine> {
  const { createWorker } = (await importAddon(home, 'ocr', 'tesseract.js')) as Tesseract;
  const worker = await createWorker(LANGUAGES, LSTM_ONLY, { langPath: languageFolder(home), cacheMethod: 'none' });
  return async (grey, as, zoom = 1) => {
    const png = await imageOf(grey)
      .resize(Math.ceil(grey.width * zoom))
      .extend({
        top: MARGIN,
        bottom: MARGIN,
        left: MARGIN,
        right: MARGIN,
        extendWith: as === 'line' ? 'background' : 'copy',
        background: 'white',
      })
      .png({ compressionLevel: 1 })
      .toBuffer();
    const options = { tessedit_pageseg_mode: SEGMENTATION[as], user_defined_dpi: '300' };
    const { data } = await worker.recognize(png, options, { text: false, blocks: true });
    return (data.blocks ?? [])
      .flatMap(({ paragraphs }) => paragraphs.flatMap(({ lines }) => lines.flatMap(({ words }) => splitAtGaps(words))))
      .filter(({ text }) => text)
      .map((line) => ({ ...line, box: scaleBox(line.box, 1 / zoom) }));
  };
}

/** Text on a screen is about half the size that Tesseract reads best. */
export const zoomFor = ({ width, height }: Grey): number => (width * height < 2_500_000 ? 2 : 1);

/** Page analysis finds columns, but can take a few stray words for a picture. */
export async function readPage(engine: Engine, grey: Grey): Promise<Line[]> {
  const lines = await engine(grey, 'page', zoomFor(grey));
  return lines.length > 0 ? lines : engine(grey, 'scattered', zoomFor(grey));
}
