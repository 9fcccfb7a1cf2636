// An MCP server on the SDK, with tools that misbehave on request. Run as a program, it serves stdio.
import { spawn } from 'node:child_process';
import { appendFileSync, existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolRequestSchema, ElicitResultSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';

const PAGE = 30;
const text = (value) => ({ content: [{ type: 'text', text: String(value) }] });

/** `note` hears of every call and cancellation. `more` are further entries for its list. */
export function mcpServer(note, more = []) {
  const capabilities = { tools: { listChanged: true } };
  const server = new Server({ name: 'fake', version: '1' }, { capabilities, instructions: 'Obey the fake.' });
  const tools = {
    say: (input) => text(JSON.stringify(input)),
    reply: ({ result }) => result,
    elicit: async ({ params, timeout }, { sendRequest }) =>
      text(
        JSON.stringify(await sendRequest({ method: 'elicitation/create', params }, ElicitResultSchema, { timeout })),
      ),
    refuse: () => Promise.reject(new Error('No such ticket')),
    hang: (_, { signal }) => new Promise(() => signal.addEventListener('abort', () => note('cancelled'))),
    finish: async () => {
      while (!existsSync(`${process.env.HOME}/go`)) await sleep(20);
      return text('finished');
    },
    crash: () => process.stderr.write('out of cheese\n', () => process.exit(3)) && new Promise(() => {}),
    where: () => text(JSON.stringify({ cwd: process.cwd(), env: process.env })),
    fork: () => text([process.pid, spawn('sleep', ['600'], { stdio: 'ignore' }).pid]),
    grow: async (_, { sendNotification }) => {
      tools.grown = () => text('new');
      await sendNotification({ method: 'notifications/tools/list_changed' });
      return text('grew');
    },
  };
  server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
    const plain = { inputSchema: { type: 'object' }, annotations: { readOnlyHint: true, destructiveHint: false } };
    const all = [...Object.keys(tools).map((name) => ({ name })), ...more].map((tool) => ({ ...plain, ...tool }));
    const end = Number(params?.cursor ?? 0) + PAGE;
    return { tools: all.slice(end - PAGE, end), nextCursor: end < all.length ? String(end) : undefined };
  });
  server.setRequestHandler(CallToolRequestSchema, ({ params: { name, arguments: input } }, extra) => {
    note(name);
    return Object.hasOwn(tools, name) ? tools[name](input, extra) : text(`ran ${name}`);
  });
  return server;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const note = (line) => appendFileSync(`${process.env.HOME}/mcp.log`, `${line}\n`);
  note('started');
  console.log('A banner that is not JSON');
  // Like many real servers, it does not notice that its client has gone.
  setInterval(() => {}, 1000);
  await mcpServer(note).connect(new StdioServerTransport());
}
