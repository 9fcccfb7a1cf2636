import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type McpServerConfig, mcpServersOf } from '../../config/schema-mcp.ts';
import { McpServer } from '../../tools/mcp/server.ts';
import { ownersEnvironment } from '../../tools/shell/environment.ts';
import type { Feature, Parts } from './contract.ts';

export function mcpIn({ config, env, mask, home }: Parts): Feature {
  const serverFor = (settings: McpServerConfig): McpServer =>
    new McpServer(settings, { env: () => ownersEnvironment(env()), mask, folder: join(home, 'mcp', settings.id) });

  let all: McpServer[] = [];
  /** Keeps those whose settings are as they were. */
  const sync = (): void => {
    const before = all;
    all = mcpServersOf(config()).map(
      (settings) => before.find((server) => isDeepStrictEqual(server.config, settings)) ?? serverFor(settings),
    );
    for (const server of before) if (!all.includes(server)) server.close();
  };
  sync();
  return {
    tools: [],
    sources: () => all,
    connectors: () => all.map(({ config: { name }, health }) => ({ kind: 'MCP server', name, health })),
    configChanged: sync,
    close: () => {
      for (const server of all) server.close();
    },
  };
}
