import { z } from 'zod';
import * as field from '../../fields.ts';
import { everyChannel } from '../shared.ts';

export const DEFAULT_CONSOLE_PORT = 4780;

export const web = z.strictObject({
  enabled: field.flag.default(true).describe('Whether the console is served.'),
  port: field
    .number(z.number().int().min(1).max(65_535))
    .optional()
    .describe(`Its port on 127.0.0.1. The default is ${DEFAULT_CONSOLE_PORT}, or a free one if that is taken.`),
  defaults: everyChannel.defaults,
  agent: everyChannel.agent,
});
