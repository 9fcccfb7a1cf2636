// What an agent is, wherever it is kept, and those that come with the gateway.

import { readFileSync } from 'node:fs';
import { z } from 'zod';
import type { Text } from '../../i18n/text.ts';
import { packagePath } from '../../system/package.ts';
import * as field from '../fields.ts';
import { defaults } from './shared.ts';

export const agent = defaults.extend({
  description: field.text.optional().describe('What it is for, in one line.'),
  persona: field.text.optional().describe('What is added to the system prompt.'),
  tools: z
    .strictObject({
      allow: field.list(field.toolName).optional().describe('The only tools that it may use. The default is all.'),
      deny: field.list(field.toolName).default([]).describe('Tools that it may not use.'),
    })
    .prefault({})
    .describe('Names of tools, or prefixes that end in *.'),
});

export type AgentConfig = z.output<typeof agent>;

/** This file is as deep as the built chunks, so `../..` is the package from either. */
const BUILT_IN_FILE = packagePath('config/agents.json');

type BuiltIn = AgentConfig & { summary: Text };
let builtIn: Map<string, BuiltIn> | undefined;

export function builtInAgents(): ReadonlyMap<string, BuiltIn> {
  if (builtIn) return builtIn;
  const entry = agent.extend({ summary: z.object({ en: z.string(), zh: z.string() }) });
  const parsed = z.record(z.string(), entry).parse(JSON.parse(readFileSync(BUILT_IN_FILE, 'utf8')));
  builtIn = new Map(Object.entries(parsed).map(([name, each]) => [name, { ...each, description: each.summary.en }]));
  return builtIn;
}
