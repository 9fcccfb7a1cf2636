// A separate program prevents sleep. It does not wrap the gateway, so the gateway starts even if it is refused.
import { spawn } from 'node:child_process';
import { type Text, t } from '../../i18n/text.ts';
import { outputOf } from '../../system/programs.ts';

/** Each prevents sleep for as long as the command that follows it runs. */
const [PROGRAM, ...OPTIONS]: [string, ...string[]] =
  process.platform === 'darwin'
    ? ['caffeinate', '-i', '-s']
    : ['systemd-inhibit', '--what=sleep', '--who=Nodgate', '--why=Answering chat messages'];

const REFUSED = t(
  `⚠️ ${PROGRAM} is missing or was refused, so this machine may still sleep. Turn sleep off in its power settings.`,
  `⚠️ ${PROGRAM} 不存在或被拒绝，这台机器仍可能休眠。请在电源设置里关闭休眠。`,
);

export async function keepAwakeProblem(env: NodeJS.ProcessEnv): Promise<Text | undefined> {
  return (await outputOf([PROGRAM, ...OPTIONS, 'true'], env)) === undefined ? REFUSED : undefined;
}

/** `cat` ends when its pipe closes, which is when this process does, however it dies. */
export function keepAwake(onRefused: (why: Text) => void): void {
  spawn(PROGRAM, [...OPTIONS, 'cat'], { stdio: ['pipe', 'ignore', 'inherit'] })
    .on('error', () => onRefused(REFUSED))
    .on('exit', (code) => code && onRefused(REFUSED));
}
