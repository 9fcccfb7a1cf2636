import { setTimeout as sleep } from 'node:timers/promises';
import { runTerminalChat } from '../channels/terminal/client.ts';
import { Problem } from '../i18n/problem.ts';
import { type Language, t } from '../i18n/text.ts';

const GREETING = t(
  'Nodgate. Say what to do, or try: run touch hello\n/help lists the commands, and Ctrl-D leaves.\n',
  'Nodgate。告诉我要做什么，或者试试：运行 touch hello\n/help 查看命令，Ctrl-D 退出。\n',
);

/** A gateway opens its terminal socket a moment after it has started. */
export async function openTerminalChat(home: string, language: Language): Promise<'left' | 'gateway-gone'> {
  if (process.stdin.isTTY) console.log(GREETING[language]);
  for (let tries = 0; tries < 250; tries++) {
    const ending = await runTerminalChat({ home, language, input: process.stdin, output: process.stdout });
    if (ending !== 'no-gateway') return ending;
    await sleep(20);
  }
  throw new Problem(
    t(`The terminal chat did not open. The log in ${home} says why.`, `终端对话未能打开，原因见 ${home} 中的日志。`),
  );
}
