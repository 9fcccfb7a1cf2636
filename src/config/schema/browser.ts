import { z } from 'zod';
import * as field from '../fields.ts';
import { positive } from './shared.ts';

export const browser = z.strictObject({
  command: field.text.optional().describe('Chromium, Chrome or Edge: a name on PATH, or a full path.'),
  cdp: field.root.optional().describe("Your own browser's debugging address, such as http://127.0.0.1:9222."),
  idleMinutes: positive.default(10).describe('How long an unused page stays open.'),
  timeoutSeconds: field
    .number(z.number().positive().max(600))
    .default(30)
    .describe('How long a page may take to load or to respond.'),
});
