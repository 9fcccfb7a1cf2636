import { z } from 'zod';
import * as field from '../fields.ts';

export const webhooks = z.strictObject({
  host: field.text.default('127.0.0.1').describe('The address to listen on. The default is this machine only.'),
  port: field.number(z.number().int().min(1).max(65_535)).default(8713).describe('The port to listen on.'),
  maxBodyKb: field
    .number(z.number().int().min(1).max(256))
    .default(32)
    .describe('The largest body that is accepted, in KB. All of it goes to the model.'),
});
