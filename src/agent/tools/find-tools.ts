import { z } from 'zod';
import { clipped } from '../../i18n/format.ts';
import { messageOf } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { defineTool, type Tool, type ToolSource } from '../../tools/contract.ts';
import type { ToolSpec } from '../models/contract.ts';

const MOST_FOUND = 6;
const NAMES_LENGTH = 6000;

function search(tools: Tool[], query: string): Tool[] {
  const asked = query.toLowerCase();
  const terms: string[] = asked.match(/[\p{L}\p{N}_-]{2,}/gu) ?? [];
  const score = ({ name, description, keywords = '' }: Tool): number =>
    100 * Number(terms.includes(name.toLowerCase())) +
    3 *
      `${name} ${keywords}`
        .toLowerCase()
        .split(/[\s,_-]+/)
        .filter((word) => word && asked.includes(word)).length +
    terms.filter((term) => term.length > 3 && description.toLowerCase().includes(term)).length;
  return tools
    .map((tool) => ({ tool, points: score(tool) }))
    .filter(({ points }) => points > 0)
    .sort((a, b) => b.points - a.points)
    .map(({ tool }) => tool);
}

/** A source that fails costs only its own tools. Returns a line for each that did. */
async function loadAll(sources: ToolSource[], signal: AbortSignal): Promise<string[]> {
  const faults = sources.map((source) =>
    source.load(signal).then(
      () => [],
      (error: unknown) => [`The tools ${source.prefix}* are unavailable: ${messageOf(error)}`],
    ),
  );
  return (await Promise.all(faults)).flat();
}

export function findTools(builtIn: Tool[], sources: () => ToolSource[], specOf: (tool: Tool) => ToolSpec): Tool {
  const namesOf = (tools: Tool[]): string => tools.map(({ name }) => name).join(', ');
  return defineTool({
    name: 'find_tools',
    description: `Find more tools by name or purpose, with their input schemas: those of the owner's plugins and MCP servers, and ${namesOf(builtIn)}.`,
    input: z.object({ query: z.string() }),
    listed: true,
    plan: ({ query }) => ({
      title: t('Find tools', '查找工具'),
      subject: query,
      effects: [],
      run: async (signal) => {
        // Asking for a built-in tool by its name starts nobody's server.
        const isKnown = builtIn.some(({ name }) => query.split(/\W+/).includes(name) && name.includes('_'));
        const faults = isKnown ? [] : await loadAll(sources(), signal);
        const all = [...builtIn, ...sources().flatMap((source) => source.tools())];
        const found = search(all, query);
        const lines = found.slice(0, MOST_FOUND).map((tool) => JSON.stringify(specOf(tool)));
        if (found.length === 0) lines.push(`Nothing matches. There are: ${clipped(namesOf(all), NAMES_LENGTH)}`);
        if (found.length > MOST_FOUND) lines.push(`Also: ${clipped(namesOf(found.slice(MOST_FOUND)), 1000)}`);
        return { text: [...lines, ...faults].join('\n') };
      },
    }),
  });
}
