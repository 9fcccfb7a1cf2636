import { z } from 'zod';
import * as field from '../fields.ts';
import { MODES } from './shared.ts';

export const serve = z.strictObject({
  enabled: field.flag.default(false).describe('Whether MCP clients may connect.'),
  port: field
    .number(z.number().int().min(1).max(65_535))
    .optional()
    .describe('Serves HTTP on this port of 127.0.0.1, as well as stdio.'),
  mode: field.choice(MODES).default('ask').describe('What a client runs without asking.'),
  agent: field.text.optional().describe('The one of the agents whose tool lists apply to clients.'),
  workspace: field.folder.optional().describe("A client's working folder: a full path, or one that starts with ~/."),
});
