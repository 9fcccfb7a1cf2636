// Tools from the MCP servers in the config.
import { join } from 'node:path';
import { type McpServerConfig, mcpServersOf } from '../../config/schema/mcp.ts';
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { reconciled } from '../../tools/external.ts';
import { ownersEnvironment } from '../../tools/shell/environment.ts';
import { McpServer } from './server.ts';

export function mcpClient({ config, env, mask, home }: Core): Feature {
  const serverFor = (settings: McpServerConfig): McpServer =>
    new McpServer(settings, { env: () => ownersEnvironment(env()), mask, folder: join(home, 'mcp', settings.id) });

  let all: McpServer[] = [];
  const sync = (): void => {
    all = reconciled(all, mcpServersOf(config()).map(serverFor));
  };
  sync();
  return {
    toolSources: () => all,
    connectors: () => all.map(({ config: { name }, health }) => ({ kind: 'MCP server', name, health })),
    onConfigChanged: sync,
    disconnect: () => {
      for (const server of all) server.close();
    },
  };
}
