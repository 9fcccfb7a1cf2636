// Claude Code and Codex wait on this command, so it only forwards their event: the gateway checks it and writes the
// answer. On any failure it prints nothing and exits with 0, so that they show their own prompt.
import { json } from 'node:stream/consumers';
import { isatty } from 'node:tty';
import { homePath } from '../config/home.ts';
import { HOOK_SOCKET } from '../features/mcp-server/addresses.ts';
import { t } from '../i18n/text.ts';
import { connectSocket } from '../system/socket.ts';
import { say } from './output.ts';

const TIMEOUT_SECONDS = 600;

async function printSettings(): Promise<void> {
  const { homeVariable, ownCommand } = await import('./own-command.ts');
  const command = [homeVariable(), ownCommand(), 'hook'].filter(Boolean).join(' ');
  const entry = (timeout: number): string =>
    JSON.stringify([{ matcher: '', hooks: [{ type: 'command', command, timeout }] }]);
  const settings = `{\n  "hooks": {\n    "PermissionRequest": ${entry(TIMEOUT_SECONDS)},\n    "Stop": ${entry(10)}\n  }\n}`;
  await say(
    t(
      `Add this to ~/.claude/settings.json for Claude Code, or to ~/.codex/hooks.json for Codex:\n\n${settings}\n\nPermissionRequest sends a card to your phone. Stop tells you when a run has finished.`,
      `Claude Code 请把下面的内容加入 ~/.claude/settings.json，Codex 请加入 ~/.codex/hooks.json：\n\n${settings}\n\nPermissionRequest 会把审批卡片发到你的手机，Stop 会在运行结束时通知你。`,
    ),
  );
}

async function forwardEvent(): Promise<void> {
  const event = await json(process.stdin);
  const peer = await connectSocket(homePath(process.env), HOOK_SOCKET, { parse: (answer: unknown) => answer });
  if (!peer) return;
  peer.send(event);
  for await (const answer of peer.messages) console.log(JSON.stringify(answer));
}

export async function hook(args: string[]): Promise<number> {
  if (args.includes('--print') || isatty(0)) await printSettings();
  else await forwardEvent().catch(() => {});
  return 0;
}
