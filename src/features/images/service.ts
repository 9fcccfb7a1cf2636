// PaddleOCR's serving API, as `paddlex --serve --pipeline OCR` offers it.
import { z } from 'zod';
import type { Config } from '../../config/schema.ts';
import { messageOf } from '../../i18n/problem.ts';
import { requestJson } from '../../tools/http-service.ts';
import { box, type Line } from './contract.ts';

const page = z.object({ rec_texts: z.array(z.string()), rec_scores: z.array(z.number()), rec_boxes: z.array(box) });
const answer = z.object({ result: z.object({ ocrResults: z.array(z.object({ prunedResult: page })) }) });

export type OcrService = NonNullable<Config['vision']['service']> & { proxy: string | undefined };

export async function linesFromService(service: OcrService, png: Buffer, signal: AbortSignal): Promise<Line[]> {
  const request = {
    path: '/ocr',
    headers: service.apiKey ? { authorization: `token ${service.apiKey}` } : undefined,
    // Rotation and unwarping are off, because the boxes would then refer to the corrected picture.
    body: {
      file: png.toString('base64'),
      fileType: 1,
      useDocOrientationClassify: false,
      useDocUnwarping: false,
      visualize: false,
    },
  };
  const { result } = await requestJson({ ...service, section: 'vision.service' }, request, answer, signal).catch(
    (error: unknown) => {
      throw new Error(`The OCR service failed. ${messageOf(error)}`);
    },
  );
  return result.ocrResults.flatMap(({ prunedResult: { rec_texts, rec_scores, rec_boxes } }) =>
    rec_boxes.map((area, at) => ({ text: rec_texts[at] ?? '', box: area, confidence: (rec_scores[at] ?? 0) * 100 })),
  );
}
