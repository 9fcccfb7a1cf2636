import { runTerminalChat } from '../channels/terminal/client.ts';
import { type Language, t } from '../i18n/text.ts';
import { say } from './output.ts';

const GREETING = t(
  'Nodgate. Say what to do, or try: run touch hello\n/help lists the commands, and Ctrl-D leaves.\n',
  'Nodgate。告诉我要做什么，或者试试：运行 touch hello\n/help 查看命令，Ctrl-D 退出。\n',
);

export function chatIn(home: string, language: Language): ReturnType<typeof runTerminalChat> {
  if (process.stdin.isTTY) say(GREETING, language);
  return runTerminalChat({ home, language, input: process.stdin, output: process.stdout });
}
