import { z } from 'zod';
import { flag, number, root } from '../fields.ts';

export const sandbox = z.strictObject({
  commands: flag
    .default(false)
    .describe("Runs shell commands with the gateway's home hidden and credentials read-only."),
  memoryMb: number(z.number().int().min(256).max(1_048_576))
    .default(4096)
    .describe('The most memory that one script may use, in megabytes.'),
});

export const python = z.strictObject({
  indexUrl: root.optional().describe('The package index or mirror. By default, the one that uv or pip is set to use.'),
});
