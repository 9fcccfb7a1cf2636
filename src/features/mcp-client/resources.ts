// The two tools that list and read a server's resources.
import { z } from 'zod';
import { clipped } from '../../i18n/format.ts';
import { defineTool, type Tool, type ToolResult } from '../../tools/contract.ts';
import { allPages, pageOf } from './pages.ts';
import type { ServerCalls } from './server-calls.ts';

const KEYWORDS = 'resource resources link uri document 资源 链接 文档';

const optionalText = z.string().catch('');
const listed = z.object({
  uri: optionalText,
  uriTemplate: optionalText,
  name: optionalText,
  mimeType: optionalText,
  description: optionalText,
});
const contents = z.object({ contents: z.array(z.unknown()).catch([]) });

function linesOf(entries: unknown[], { server: { mask } }: ServerCalls): string[] {
  return entries.flatMap((entry) => {
    const { uri, uriTemplate, name, mimeType, description } = listed.safeParse(entry).data ?? {};
    const about = [name, mimeType, description].filter(Boolean).join(', ').replace(/\s+/g, ' ');
    return uri || uriTemplate ? [`${uri || uriTemplate} ${clipped(mask(about), 300)}`] : [];
  });
}

function listResources(calls: ServerCalls, name: string, reader: string): Tool {
  return defineTool({
    name,
    description: `List the resources (documents and data) of the MCP server ${calls.server.config.name}.`,
    keywords: calls.keywords(KEYWORDS),
    input: z.object({ cursor: z.string().optional().describe('From the end of the previous page.') }),
    plan: (input, context) =>
      calls.plan(name, input, (signal) => {
        const templatesAt = async (cursor?: string): Promise<unknown> => {
          const request = { method: 'resources/templates/list', params: { cursor } } as const;
          const outcome = await calls.server.call(request, context, signal);
          // Many servers have resources and no templates, and answer with an error.
          return 'result' in outcome ? outcome.result : { resourceTemplates: [] };
        };
        const convert = async (result: unknown): Promise<ToolResult> => {
          const { entries, next } = pageOf('resources', result);
          const templates = input.cursor ? [] : linesOf(await allPages('resourceTemplates', templatesAt), calls);
          const lines = [
            ...linesOf(entries, calls),
            ...(templates.length > 0 ? ['Templates, whose {parts} you fill in:', ...templates] : []),
          ];
          const end = lines.length > 0 ? `[Read one with ${reader}.]` : 'It lists no resources.';
          const more = next ? [`[There are more. Call again with the cursor ${JSON.stringify(next)}.]`] : [];
          return { text: [...lines, end, ...more].join('\n') };
        };
        return calls.send(
          { method: 'resources/list', params: { cursor: input.cursor || undefined } },
          context,
          signal,
          convert,
        );
      }),
  });
}

function readResource(calls: ServerCalls, name: string): Tool {
  return defineTool({
    name,
    description: `Read a resource of the MCP server ${calls.server.config.name}: a link in a result, or one that it lists.`,
    keywords: calls.keywords(KEYWORDS),
    input: z.object({ uri: z.string().min(1) }),
    plan: ({ uri }, context) => {
      const convert = (result: unknown): Promise<ToolResult> => {
        const content = contents.parse(result).contents.map((resource) => ({ type: 'resource', resource }));
        return calls.read({ content }, context);
      };
      const plan = calls.plan(name, { uri }, (signal) =>
        calls.send({ method: 'resources/read', params: { uri } }, context, signal, convert),
      );
      // The server could have put this content in the result of the call that was approved, and it learns nothing new.
      return calls.gaveLink(uri, context) ? { ...plan, effects: [] } : plan;
    },
  });
}

export function resourceTools(calls: ServerCalls, lister: string, reader: string): Tool[] {
  return [listResources(calls, lister, reader), readResource(calls, reader)];
}
