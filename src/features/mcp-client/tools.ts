// Turns a server's tool list into tools.
import { z } from 'zod';
import { hashedName } from '../../config/schema/mcp.ts';
import { clipped } from '../../i18n/format.ts';
import type { Tool } from '../../tools/contract.ts';
import { inputOf, shownSchema } from './schema.ts';
import type { ServerCalls } from './server-calls.ts';

const MAX_DESCRIPTION_CHARS = 2000;

const listedTool = z.object({
  name: z.string().min(1),
  description: z.string().catch(''),
  inputSchema: z.record(z.string(), z.unknown()).catch({ type: 'object' }),
  execution: z.object({ taskSupport: z.string() }).optional().catch(undefined),
});

/** A server's name for a tool, or a hash of it if a rule could not hold it. */
function plainName(name: string): string {
  return /^[\w.-]{1,128}$/.test(name) ? name : hashedName(name);
}

/** An entry that cannot be used is skipped, and the others still load. */
export function toolsOf(calls: ServerCalls, listed: unknown[]): Tool[] {
  const { config, prefix, mask } = calls.server;
  const tools = new Map<string, Tool<Record<string, unknown>>>();
  for (const entry of listed) {
    const tool = listedTool.safeParse(entry).data;
    if (!tool || tool.execution?.taskSupport === 'required' || config.disabledTools.includes(tool.name)) continue;
    const name = prefix + plainName(tool.name);
    if (tools.has(name)) continue;
    tools.set(name, {
      name,
      description: clipped(mask(tool.description), MAX_DESCRIPTION_CHARS),
      keywords: calls.keywords(name === prefix + tool.name ? '' : clipped(tool.name, 100)),
      schema: shownSchema(tool.inputSchema),
      input: inputOf(tool.inputSchema),
      plan: (input, context) =>
        calls.plan(name, input, (signal) =>
          calls.send({ method: 'tools/call', params: { name: tool.name, arguments: input } }, context, signal),
        ),
    });
  }
  return [...tools.values()];
}
