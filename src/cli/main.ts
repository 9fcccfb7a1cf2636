#!/usr/bin/env node
// Each command's code is loaded only when it is the one that runs.
import { parseArgs } from 'node:util';
import { setFlagsFromString } from 'node:v8';
import { Problem, textOf } from '../i18n/problem.ts';
import { joined, t } from '../i18n/text.ts';
import { errorCode } from '../system/paths.ts';
import { say, warn } from './output.ts';

// A gateway is idle most of its life. Left to grow, V8's space for young objects adds some 20 MB that it never needs.
setFlagsFromString('--semi-space-growth-factor=1');
// Where memory is plentiful, V8 lets garbage grow to three times what is live: some 100 MB under load, for no gain in speed.
setFlagsFromString('--heap-growing-percent=50');

const USAGE = t(
  `Usage: nodgate <command>

  init                        Set up a model, a chat app and its owner. See nodgate init --help.
  doctor                      Check the set-up, and say how to fix what is wrong.
  doctor --live <channel>     Try a chat app for real, with you at the phone, and write a report.
  start                       Run the gateway. With no chat app set up, opens the terminal chat.
  chat                        Chat in this terminal, through the running gateway or one of its own.
  login <channel>             Make a chat app's bot, or log in to it, by scanning a QR code.
  notify [--to name] <text>   Post to the group robots. Reads standard input if there is no text.
  pair                        Show a one-time code that makes its sender an owner.
  mcp [--print]               Serve MCP on stdio. In a terminal, prints the command that connects Claude Code.
  hook [--print]              Send Claude Code's or Codex's prompts to your phone. In a terminal, prints the settings.
  status [--json]             Show whether the gateway runs, and how its channels are.
  service install|uninstall   Keep the gateway running in the background. --keep-awake holds off sleep.
  backup <file> [--force]     Save the database, settings and skills in one file, also while it runs.
  restore <file>              Go back to a backup. What it replaces is kept.
  add <add-on>                Install an optional part that is left out to keep Nodgate small.
  --version

Everything is kept in NODGATE_HOME (default ~/.nodgate).`,
  `用法：nodgate <命令>

  init                        配置模型、聊天应用和所有者。参数见 nodgate init --help。
  doctor                      检查配置和运行环境，并给出修复办法。
  doctor --live <渠道>        和你一起实测聊天应用的收发，并生成报告。
  start                       运行网关。未配置聊天应用时，会打开终端对话。
  chat                        在终端里对话：加入正在运行的网关，没有则自行启动。
  login <渠道>                扫码创建或登录聊天应用的机器人。
  notify [--to 名称] <文本>   向群机器人发通知。不给文本则读取标准输入。
  pair                        显示一次性配对码，发送它的人将成为所有者。
  mcp [--print]               通过 stdio 提供 MCP 服务。在终端里运行则显示连接 Claude Code 的命令。
  hook [--print]              把 Claude Code 或 Codex 的权限请求发到手机。在终端里运行则显示所需设置。
  status [--json]             查看网关是否在运行，以及各渠道的状态。
  service install|uninstall   让网关常驻后台。加 --keep-awake 可阻止休眠。
  backup <文件> [--force]     把数据库、配置和技能存为一个文件，运行中也可以。
  restore <文件>              从备份恢复，被替换的内容会保留。
  add <附加组件>              安装默认未包含的可选组件。
  --version

所有数据保存在 NODGATE_HOME（默认 ~/.nodgate）。`,
);

/** Each resolves to the exit code. */
const COMMANDS: Record<string, (args: string[]) => Promise<number>> = {
  init: async (args) => (await import('./init/init.ts')).init(args),
  doctor: async (args) => {
    const isLive = args.includes('--live');
    const { positionals } = parseArgs({ args, options: { live: { type: 'boolean' } }, allowPositionals: isLive });
    if (isLive) return (await import('./doctor/live.ts')).liveCheck(positionals.join(' ') || undefined);
    return (await import('./doctor/doctor.ts')).doctor();
  },
  start: async (args) => {
    parseArgs({ args });
    return (await import('./start.ts')).start();
  },
  chat: async (args) => {
    parseArgs({ args });
    return (await import('./chat.ts')).chat();
  },
  login: async (args) => (await import('./login.ts')).login(args),
  notify: async (args) => (await import('./notify.ts')).notify(args),
  add: async (args) => (await import('./add.ts')).add(args),
  mcp: async (args) => (await import('./mcp.ts')).mcp(args),
  hook: async (args) => (await import('./hook.ts')).hook(args),
  status: async (args) => (await import('./status.ts')).status(args),
  service: async (args) => (await import('./service.ts')).service(args),
  backup: async (args) => (await import('./backup.ts')).backup(args),
  restore: async (args) => (await import('./restore.ts')).restore(args),
  pair: async () => (await import('./pair.ts')).pair(),
};

async function noSuchCommand(typed: string): Promise<Problem> {
  const { nearest } = await import('../config/nearest.ts');
  const suggestion = nearest(typed, Object.keys(COMMANDS));
  const advice = suggestion
    ? t(`Did you mean "nodgate ${suggestion}"?`, `是不是想运行“nodgate ${suggestion}”？`)
    : USAGE;
  return new Problem(joined([t(`There is no command "${typed}".`, `没有“${typed}”这个命令。`), advice], '\n\n'));
}

async function main([name = '--help', ...args]: string[]): Promise<number> {
  if (name === '--version' || name === '-v') {
    console.log((await import('../system/package.ts')).VERSION);
    return 0;
  }
  if (name === 'help' || [name, name !== 'init' && args[0]].some((word) => word === '--help' || word === '-h')) {
    await say(USAGE);
    return 0;
  }
  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (!command) throw await noSuchCommand(name);
  try {
    return await command(args);
  } catch (error) {
    if (!errorCode(error)?.startsWith('ERR_PARSE_ARGS')) throw error;
    const given = args.join(' ');
    throw new Problem(
      t(
        `"nodgate ${name}" does not take: ${given}\n\n${USAGE.en}`,
        `“nodgate ${name}”不接受这些参数：${given}\n\n${USAGE.zh}`,
      ),
    );
  }
}

const exitCode = await main(process.argv.slice(2)).catch(async (error: unknown) => {
  await warn(textOf(error));
  return 1;
});
// An idle keep-alive connection must not hold the process. The empty write lets a pipe drain first.
process.stdout.write('', () => process.exit(exitCode));
