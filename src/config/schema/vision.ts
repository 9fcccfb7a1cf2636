import { z } from 'zod';
import * as field from '../fields.ts';
import { proxy } from './shared.ts';

export const vision = z.strictObject({
  reader: field
    .choice(['auto', 'model', 'service', 'local'])
    .default('auto')
    .describe('Who reads pictures. auto: the first there is of a model that sees, the OCR service and local OCR.'),
  model: field.text.optional().describe('A model that sees, for when the chat model does not.'),
  review: field.flag.default(true).describe('Whether check_image also shows the picture to a model that sees.'),
  service: z
    .strictObject({
      baseUrl: field.root.describe("The server's address, without /ocr."),
      apiKey: field.token.optional().describe('The access token. A server of your own needs none.'),
      timeoutSeconds: field.number(z.number().positive().max(600)).default(60).describe('How long it is waited for.'),
    })
    .optional()
    .describe("A server of PaddleOCR's OCR pipeline."),
  proxy,
});
