// Turns a server's tool list into tools.
// The policy trusts nothing that a server says of a tool, and cards show only its name.
import { createHash } from 'node:crypto';
import { z } from 'zod';
import { hashedName, type McpServerConfig } from '../../config/schema/mcp.ts';
import { clipped } from '../../i18n/format.ts';
import { messageOf } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import type { Audience, Tool, ToolResult } from '../../tools/contract.ts';
import { externalPreview, faultFor } from '../../tools/external.ts';
import type { Outcome } from './connection.ts';
import { resultOf } from './result.ts';
import { inputOf, shownSchema } from './schema.ts';

const MAX_DESCRIPTION_CHARS = 2000;

const listedTool = z.object({
  name: z.string().min(1),
  description: z.string().catch(''),
  inputSchema: z.record(z.string(), z.unknown()).catch({ type: 'object' }),
  execution: z.object({ taskSupport: z.string() }).optional().catch(undefined),
});

interface Server {
  config: McpServerConfig;
  prefix: string;
  call(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<Outcome>;
  mask(text: string): string;
}

function failureOf(server: string, outcome: Extract<Outcome, { failure: string }>, audience: Audience): ToolResult {
  const { failure } = outcome;
  // A refusal is the server's answer to an approved call, so any audience may see it, like a result.
  const reason = failure === 'refused' ? outcome.reason : faultFor(audience, outcome.reason);
  if (failure !== 'unknown')
    return { text: `The MCP server ${server} answered with an error. ${reason}`, failed: true };
  return { text: `The MCP server ${server} gave no result. ${reason}`, failed: true, cutOff: true };
}

/** An entry that cannot be used is skipped, and the others still load. */
export function toolsOf({ config, prefix, call, mask }: Server, listed: unknown[]): Tool[] {
  const version = createHash('sha256').update(JSON.stringify(config)).digest('base64');
  const tools = new Map<string, Tool<Record<string, unknown>>>();
  for (const entry of listed) {
    const tool = listedTool.safeParse(entry).data;
    if (!tool || tool.execution?.taskSupport === 'required' || config.disabledTools.includes(tool.name)) continue;
    const name = /^[\w.-]{1,128}$/.test(tool.name) ? tool.name : hashedName(tool.name);
    if (tools.has(name)) continue;
    tools.set(name, {
      name: prefix + name,
      description: clipped(mask(tool.description), MAX_DESCRIPTION_CHARS),
      keywords: [config.name, config.description, name === tool.name ? '' : clipped(tool.name, 100)]
        .join(' ')
        .replace(/[^\p{L}\p{N}]+/gu, ' '),
      schema: shownSchema(tool.inputSchema),
      input: inputOf(tool.inputSchema),
      plan: (input, { folder, audience }) => ({
        title: t(`MCP ${config.name}: ${name}`, `MCP ${config.name}：${name}`),
        subject: `${config.name}: ${name}`,
        effects: [{ kind: 'external' }],
        preview: () => externalPreview(input, version),
        run: async (signal) => {
          const outcome = await call(tool.name, input, signal).catch((error: unknown) => {
            throw new Error(faultFor(audience, messageOf(error)));
          });
          return 'result' in outcome ? resultOf(outcome.result, folder) : failureOf(config.name, outcome, audience);
        },
      }),
    });
  }
  return [...tools.values()];
}
