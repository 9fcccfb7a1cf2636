import { isatty } from 'node:tty';
import { parseArgs } from 'node:util';
import { homePath, openHome } from '../config/home.ts';
import { MCP_PATH, mcpTokenPath } from '../features/mcp-server/addresses.ts';
import { joined, t, verbatim } from '../i18n/text.ts';
import { shellWord } from '../system/command-line.ts';
import { tokenIn } from '../system/guard.ts';
import { MCP_SERVER_OFF, Relay } from './mcp-relay.ts';
import { say } from './output.ts';
import { homeVariable, ownCommand } from './own-command.ts';

async function printCommands(): Promise<number> {
  const { ConfigStore } = await import('../config/store.ts');
  const home = openHome(process.env);
  const { enabled, port } = new ConfigStore(home, process.env).current.mcp.serve;
  const variable = homeVariable();
  const stdio = `claude mcp add nodgate --scope user ${variable ? `--env ${variable} ` : ''}-- ${ownCommand()} mcp`;
  const header = port && shellWord(`Authorization: Bearer ${tokenIn(mcpTokenPath(home))}`);
  const http = `claude mcp add --transport http --scope user nodgate http://127.0.0.1:${port}${MCP_PATH} --header ${header}`;
  const paragraphs = [
    !enabled && MCP_SERVER_OFF,
    t('To connect Claude Code, run:', '要连接 Claude Code，请运行：'),
    verbatim(`  ${stdio}`),
    port
      ? t(`Or, over HTTP (keep the token to yourself):\n\n  ${http}`, `或通过 HTTP 连接（请勿泄露令牌）：\n\n  ${http}`)
      : t('To serve HTTP as well, set mcp.serve.port.', '如果还需要 HTTP，请设置 mcp.serve.port。'),
  ];
  await say(joined(paragraphs, '\n\n'));
  return 0;
}

export function mcp(args: string[]): Promise<number> {
  const { values } = parseArgs({ args, options: { print: { type: 'boolean' } } });
  return values.print || isatty(0) ? printCommands() : new Relay(homePath(process.env)).run();
}
