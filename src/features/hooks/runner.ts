// Runs one hook, and describes the result.
import { mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { HookConfig } from '../../config/schema/hooks.ts';
import type { Core } from '../../gateway/core.ts';
import { clipped, duration } from '../../i18n/format.ts';
import { messageOf } from '../../i18n/problem.ts';
import { type Text, t } from '../../i18n/text.ts';
import { type ExchangeResult, exchange } from '../../system/process-exchange.ts';
import { ownersEnvironment } from '../../tools/shell/environment.ts';
import { terminalText } from '../../tools/shell/terminal-text.ts';
import { tailOf } from '../../tools/spill.ts';

const REJECT_EXIT_CODE = 2;
const MAX_OUTPUT_LENGTH = 2000;
/** Far more than is shown, so that a secret in the shown part is not cut before it is masked. */
const KEEP_BYTES = 64 * 1024;

export interface HookResult {
  /** Masked and cut. */
  output: string;
  /** It exited with 2, which is how a hook says no on purpose. */
  rejected: boolean;
  /** Any other failure, as the rest of a sentence that begins with the hook's name. */
  fault?: Text;
}

export class HookRunner {
  constructor(private readonly deps: Pick<Core, 'home' | 'env' | 'mask'>) {}

  /** The program, or the script that it is given. Other arguments may be private. */
  nameOf({ command }: HookConfig): string {
    const words = this.deps.mask(command).split(/[\s"';|&]+/);
    const [program = 'hook', script = ''] = words.filter((word) => word && !word.includes('='));
    return clipped(basename(/^[^:]*\.(sh|py|rb|[cm]?[jt]s)$/.test(script) ? script : program), 40);
  }

  /** One line of JSON, for a hook's standard input. */
  encode(event: Record<string, unknown>): string {
    return `${JSON.stringify(event, (_, value) => (typeof value === 'string' ? this.deps.mask(value) : value))}\n`;
  }

  /** Never rejects. */
  async run(hook: HookConfig, input: string, signal: AbortSignal): Promise<HookResult> {
    const { home, env, mask } = this.deps;
    // The agent cannot write to this folder, so `./check.sh` is never a project's file.
    const folder = join(home, 'hooks');
    try {
      mkdirSync(folder, { recursive: true });
    } catch (error) {
      return { output: '', rejected: false, fault: notStarted(messageOf(error)) };
    }
    const timeoutMs = hook.timeoutSeconds * 1000;
    const options = { cwd: folder, env: ownersEnvironment(env()), input, signal, timeoutMs, keepBytes: KEEP_BYTES };
    const ended = await exchange(['bash', '--norc', '-c', '--', hook.command], options);
    const printed = mask(terminalText(ended.output)).trim();
    return {
      output: printed.length > MAX_OUTPUT_LENGTH ? `…${tailOf(printed, MAX_OUTPUT_LENGTH)}` : printed,
      rejected: ended.how === 'exited' && ended.status === REJECT_EXIT_CODE,
      fault: faultOf(ended, timeoutMs),
    };
  }
}

function notStarted(reason: string): Text {
  return t(`could not start (${reason})`, `无法启动（${reason}）`);
}

function faultOf(ended: ExchangeResult, timeoutMs: number): Text | undefined {
  switch (ended.how) {
    case 'not-started':
      return notStarted(ended.reason);
    case 'timed-out':
      return t(`timed out after ${duration(timeoutMs).en}`, `运行 ${duration(timeoutMs).zh}后超时`);
    case 'stopped':
      return t('was stopped', '已被停止');
    case 'killed':
      return t('was killed', '被强制结束');
    case 'exited':
      if (ended.status === 0 || ended.status === REJECT_EXIT_CODE) return undefined;
      return t(`failed with exit code ${ended.status}`, `运行失败，退出码 ${ended.status}`);
  }
}
