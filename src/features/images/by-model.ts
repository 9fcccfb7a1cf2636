// Reads and reviews a picture with a vision model. The model gets no tools, so text in the picture cannot make it act.
import sharp from 'sharp';
import { z } from 'zod';
import { imageForModel } from '../../documents/image-for-model.ts';
import type { Image } from '../../system/images.ts';
import { DEFECTS, type Finding, type Line, line, scaleBox } from './contract.ts';
import type { Picture } from './picture.ts';

export interface VisionModel {
  label: string;
  ask(question: string, image: Image, signal: AbortSignal): Promise<{ text: string; truncated: boolean }>;
}

const QUESTIONS = {
  text: 'Transcribe all the text in this picture exactly, in reading order, line by line. Add nothing. If it has no text, say so, and say in one sentence what it shows.',
  table:
    'Transcribe each table in this picture as an HTML <table>, with rowspan and colspan for merged cells. Keep empty cells. Answer with the HTML alone, or say that there is no table.',
};

const review = z.array(z.object({ kind: z.enum(DEFECTS), detail: z.string(), certain: z.boolean() }));

async function prepareImage({ png }: Picture, signal: AbortSignal): Promise<Image> {
  const image = await imageForModel(png, signal);
  if (!image) throw new Error('The picture could not be prepared for a model. Save it as a PNG, and try again.');
  return image;
}

function parseList<List>(model: VisionModel, text: string, shape: z.ZodType<List>): List {
  try {
    return shape.parse(JSON.parse(text.slice(text.indexOf('['), text.lastIndexOf(']') + 1)));
  } catch {
    throw new Error(`${model.label} did not answer in the form that was asked for. Try again, or crop the picture.`);
  }
}

export async function transcribe(
  model: VisionModel,
  picture: Picture,
  mode: 'text' | 'table',
  signal: AbortSignal,
): Promise<string> {
  const { text, truncated } = await model.ask(QUESTIONS[mode], await prepareImage(picture, signal), signal);
  const unfenced = text.replace(/^```\w*\n([\s\S]*)\n```$/, '$1');
  return truncated
    ? `${unfenced}\n[Cut off at the model's length limit. Crop the picture to read the rest.]`
    : unfenced;
}

/** The boxes are in the original's pixels. */
export async function locateLines(model: VisionModel, picture: Picture, signal: AbortSignal): Promise<Line[]> {
  const image = await prepareImage(picture, signal);
  const { width, height } = await sharp(Buffer.from(image.base64, 'base64')).metadata();
  const question = `This picture is ${width}×${height} pixels. List each line of text in it, in reading order. Answer with JSON alone: [{"text":"…","box":[left,top,right,bottom]}], in pixels.`;
  const { text } = await model.ask(question, image, signal);
  return parseList(model, text, z.array(line)).map((each) => ({
    ...each,
    box: scaleBox(each.box, picture.width / width),
  }));
}

export async function reviewText(
  model: VisionModel,
  picture: Picture,
  expected: string[],
  signal: AbortSignal,
): Promise<Finding[]> {
  const question = `Inspect the text of this chart or map. It should show each of: ${JSON.stringify(expected)}.
Report only text that is missing, garbled (empty boxes, mojibake), cut-off or overlapping.
Answer with JSON alone, [] if all is well: [{"kind":"${DEFECTS.join('|')}","detail":"which text, and where","certain":true}]`;
  return parseList(model, (await model.ask(question, await prepareImage(picture, signal), signal)).text, review);
}
