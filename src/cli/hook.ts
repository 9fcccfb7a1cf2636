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
  const settings = `{\n  "hooks": {\n    "PermissionRequest": ${entry(TIMEOUT_SECONDS)},\n    "PostToolUse": ${entry(10)},\n    "Stop": ${entry(10)}\n  }\n}`;
  await say(
    t(
      `Add this to ~/.claude/settings.json for Claude Code, or to ~/.codex/hooks.json for Codex:\n\n${settings}\n\nPermissionRequest sends a card to your phone, and PostToolUse cancels one that you answered at the desk. Stop tells you when a run has finished.\nClaude Code asks only with --permission-mode default. Codex runs a hook only once you have trusted it in its terminal.`,
      `Claude Code 请把下面的内容加入 ~/.claude/settings.json，Codex 请加入 ~/.codex/hooks.json：\n\n${settings}\n\nPermissionRequest 会把审批卡片发到你的手机，PostToolUse 会作废已在电脑上答复的卡片，Stop 会在运行结束时通知你。\nClaude Code 要加上 --permission-mode default 才会询问；Codex 要先在它的终端界面里信任这个钩子。`,
    ),
  );
}

async function forwardEvent(): Promise<void> {
  const event = await json(process.stdin);
  const peer = await connectSocket(homePath(process.env), HOOK_SOCKET, { parse: (answer: unknown) => answer });
  if (!peer) return;
  // A tool's whole output is of no use, and could be too long to send.
  peer.send({ ...Object(event), tool_response: undefined });
  for await (const answer of peer.messages) console.log(JSON.stringify(answer));
}

export async function hook(args: string[]): Promise<number> {
  if (args.includes('--print') || isatty(0)) await printSettings();
  else await forwardEvent().catch(() => {});
  return 0;
}
