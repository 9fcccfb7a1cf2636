// Tools from the MCP servers in the config.
import { mcpServersOf } from '../../config/schema/mcp.ts';
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { reconcileSources } from '../../tools/external.ts';
import { McpServer } from './server.ts';

export function mcpClient(core: Core): Feature {
  let servers: McpServer[] = [];
  const sync = (): void => {
    const wanted = mcpServersOf(core.config()).map((settings) => new McpServer(settings, core));
    servers = reconcileSources(servers, wanted);
  };
  sync();
  return {
    toolSources: () => servers,
    connectors: () => servers.map(({ config: { name }, health }) => ({ kind: 'MCP server', name, health })),
    onConfigChanged: sync,
    disconnect: () => {
      for (const server of servers) server.close();
    },
  };
}
