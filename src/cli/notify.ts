import { text as readAll } from 'node:stream/consumers';
import { parseArgs } from 'node:util';
import { openHome } from '../config/home.ts';
import { askGateway } from '../gateway/control.ts';
import { notifyAlone } from '../gateway/notify-alone.ts';
import { Problem } from '../i18n/problem.ts';
import { t } from '../i18n/text.ts';
import { lockOrJoin } from './home-in-use.ts';
import { printAnswer } from './output.ts';

/** A robot takes about 20 messages a minute, so a longer text would tie it up. */
const MAX_TEXT_LENGTH = 10_000;

export async function notify(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: { to: { type: 'string' } }, allowPositionals: true });
  const text = (
    positionals.length > 0 || process.stdin.isTTY ? positionals.join(' ') : await readAll(process.stdin)
  ).trim();
  if (!text)
    throw new Problem(
      t(
        'There is nothing to send. Try: nodgate notify "Backup finished"',
        '没有要发送的内容。例如：nodgate notify "备份完成"',
      ),
    );
  if (text.length > MAX_TEXT_LENGTH) {
    throw new Problem(
      t(
        `The text is over ${MAX_TEXT_LENGTH} characters. Shorten it, as with tail.`,
        `文本超过 ${MAX_TEXT_LENGTH} 个字符，请缩短（例如用 tail）。`,
      ),
    );
  }
  const answer = await lockOrJoin(
    () => notifyAlone(process.env, text, values.to),
    () => askGateway(openHome(process.env), { op: 'notify', text, target: values.to }),
  );
  return printAnswer(answer);
}
